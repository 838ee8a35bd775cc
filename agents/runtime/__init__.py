"""Hosts the roles as Ray actors that take their work from NATS."""
