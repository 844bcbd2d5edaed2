"""Runs the pipeline over files, with no server, and backtests on what it stored."""
