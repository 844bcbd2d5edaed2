"""Failures that a person can act on; the command line prints each as one line."""


class TagdriftError(Exception):
    """The request cannot be carried out; the message names the cause."""


class UnavailableError(TagdriftError):
    """Kafka or Redis is not answering now. Nothing is wrong with the data: try again later."""
