"""Logs as one JSON object a line, on standard error, with secrets blanked."""

import json
import logging
import sys
from collections.abc import Iterable
from datetime import UTC, datetime

REPEAT_S = 30

_STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message", "asctime"}


class Secrets:
    def __init__(self, secrets: Iterable[str]) -> None:
        # Libraries log with %r, which escapes; and a secret may hold a shorter one.
        forms = {form for secret in secrets if secret for form in (secret, repr(secret)[1:-1])}
        self._forms = sorted(forms, key=len, reverse=True)

    def blank(self, text: str) -> str:
        for form in self._forms:
            text = text.replace(form, "[secret]")
        return text


class JsonFormatter(logging.Formatter):
    """Fields given as `extra=` become keys."""

    def __init__(self, service: str, secrets: Iterable[str]) -> None:
        super().__init__()
        self._service = service
        self._scrub = Secrets(secrets).blank

    def format(self, record: logging.LogRecord) -> str:
        entry: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "service": self._service,
            "logger": record.name,
            "message": self._scrub(record.getMessage()),
        }
        for name, value in vars(record).items():
            if name not in _STANDARD_FIELDS:
                is_plain = value is None or isinstance(value, int | float)
                entry.setdefault(name, value if is_plain else self._scrub(str(value)))
        if record.exc_info:
            entry["exception"] = self._scrub(self.formatException(record.exc_info))
        return json.dumps(entry)


class _RepeatFilter(logging.Filter):
    """In an outage Kafka's libraries log every retry, which would bury our one line about it."""

    def __init__(self) -> None:
        super().__init__()
        self._logged_at_s: dict[tuple[str, int], float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if record.name.startswith("tagdrift"):
            return True
        place = record.pathname, record.lineno
        if record.created - self._logged_at_s.get(place, 0) < REPEAT_S:
            return False
        self._logged_at_s[place] = record.created
        return True


def log_as_json(service: str, level: str, secrets: Iterable[str]) -> None:
    """Take over the process's logging, its warnings and its last traceback."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter(service, secrets))
    handler.addFilter(_RepeatFilter())
    # Below a warning, Kafka's libraries print their settings and the bytes of a SASL exchange.
    library_level = "ERROR" if level == "error" else "WARNING"
    logging.basicConfig(handlers=[handler], level=library_level, force=True)
    logging.getLogger("tagdrift").setLevel(level.upper())
    logging.captureWarnings(True)
    sys.excepthook = lambda *error: logging.getLogger("tagdrift").critical(
        "stopped by an error", exc_info=error
    )
