"""Faults on real Kafka and Redis, after which the outcome must equal a replay."""
