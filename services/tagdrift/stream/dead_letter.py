"""What is published about a record that was not counted. It never holds the record itself."""

from typing import Annotated

from msgspec import Meta, Struct

from tagdrift.store.progress import Reason


class DeadLetter(Struct, frozen=True):
    """A record of the posts topic that was not counted. Sent at least once."""

    reason: Annotated[
        Reason,
        Meta(
            description="unreadable: not a post. future: dated over an hour after its Kafka record."
            " late: its day had ended. lost: Kafka dropped it unread, or its topic was deleted."
        ),
    ]
    partition: int
    offset: int
    detail: Annotated[str, Meta(description="The cause, for a person to read.")]
