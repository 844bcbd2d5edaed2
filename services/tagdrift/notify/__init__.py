"""Delivers the alert topic to Slack, Discord or any webhook."""

from tagdrift.notify.notifier import forget, notify, send_sample

__all__ = ["forget", "notify", "send_sample"]
