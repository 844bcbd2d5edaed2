"""The store interface, on Redis and embedded."""
