"""Builds services/tagdrift/geo/data from Census and GeoNames files."""
