"""Builds the columns of `tagdrift.geo.places.gazetteer`."""
