"""How much a reader accepts. Each limit lies well above anything that X produces."""

RECORD_BYTES = 16 << 20  # a full-archive page of 500 tweets is about 3 MB
NESTING = 500
ID_CHARS = 256
TEXT_CHARS = 100_000  # X's longest posts have 25,000
LOCATION_BYTES = 1_000
HASHTAGS_PER_POST = 500
HASHTAG_CHARS = 280
LINES_PER_ROW = 2_000  # so a quote that never closes cannot swallow a CSV file
REJECTS_PER_BLOCK = 250_000  # far above the records that a block is sized for
EXPANSION = 1_000  # decompressed bytes for each byte read, once past EXPANSION_FREE_BYTES
EXPANSION_FREE_BYTES = 256 << 20
SAMPLE_BYTES = 32 << 20  # how far into a file to look for a first post and a first location

RECORD_TOO_LONG = f"the record is over the limit of {RECORD_BYTES >> 20} MiB"
TOO_DEEP = f"the JSON is nested too deeply: over {NESTING} levels"
