"""Opens what release 0.1.0 stored, in format 1. One conversion serves both stores.

format_1        its bytes
closed_days     frames, records and scores; `alerts` has their alerts
open_days       chunks and texts
replay_folder   a replay is converted into a temporary file, and never changed
old_redis       a namespace's keys, and how far its workers had come
view            what only reads a namespace sees it converted, and leaves it as it is
upgrade         what writes to a namespace converts it first, in place
"""
