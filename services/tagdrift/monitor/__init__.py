"""What operators see: one status snapshot, and the metrics, health and logs built on it."""
