"""Reads posts, in the forms that people hold them, into column batches."""

from tagdrift.posts.batch import Batch, Places, Posts, Reject
from tagdrift.posts.inputs import total_size
from tagdrift.posts.reading import Block, blocks, decode, read
from tagdrift.posts.records.flat import FlatPlace, FlatPost, encode_flat
from tagdrift.posts.records.notices import encode_deletion
from tagdrift.posts.records.reader import decode_records
from tagdrift.spelling import fold

__all__ = [
    "Batch",
    "Block",
    "FlatPlace",
    "FlatPost",
    "Places",
    "Posts",
    "Reject",
    "blocks",
    "decode",
    "decode_records",
    "encode_deletion",
    "encode_flat",
    "fold",
    "read",
    "total_size",
]
