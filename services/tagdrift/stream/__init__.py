"""The live path: the Faust ingest worker, the closer and the scorer."""
