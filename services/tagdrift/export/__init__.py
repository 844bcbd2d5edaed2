"""Results in forms that other programs open: tables and GeoJSON."""
