"""Real Apache Kafka and Redis on loopback, for the tests and for `make services`."""
