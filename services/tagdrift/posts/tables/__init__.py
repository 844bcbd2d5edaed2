"""Reads tables of posts: CSV, Parquet, Arrow, data frames, and rows saved as JSON."""
