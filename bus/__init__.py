"""NATS JetStream: subjects, codec, outbox relay, consumers and the embedded server."""
