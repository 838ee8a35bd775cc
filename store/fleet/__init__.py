"""What gateways share about the replicas, the queues and the work done."""
