"""The HTTP API. It only translates: the rules are in `gateway.services`."""
