"""Coordinates written in a profile: "iPhone: 37.77,-122.43" or "40°45'40"N, 73°54'56"W"."""

import re

_NUMBER = r"\d{1,3}(?:\.\d+)?"
_ANGLE = (
    rf"(?<![\d.])([-−]?)(?=\d+(?:\.\d|[°º]))({_NUMBER})"
    rf"(?: ?[°º](?: ?({_NUMBER})['′’](?: ?({_NUMBER})[\"″”'’]*)?)?)?(?: ?([NSEW])\b)?"
)
_PAIR = re.compile(rf"{_ANGLE}[\s,;/]{{1,4}}{_ANGLE}", re.ASCII | re.IGNORECASE)
# Nobody lives this far south, so a first angle below it is a longitude.
_SOUTHMOST_LATITUDE = -60


def written_point(text: str) -> tuple[float, float] | None:
    """The longitude and latitude of the first pair of angles in `text`."""
    pair = _PAIR.search(text)
    if pair is None:
        return None
    parts = pair.groups("")
    first, second = _degrees(*parts[:5]), _degrees(*parts[5:])
    return (first, second) if first < _SOUTHMOST_LATITUDE else (second, first)


def _degrees(minus: str, degrees: str, minutes: str, seconds: str, side: str) -> float:
    angle = float(degrees) + float(minutes or 0) / 60 + float(seconds or 0) / 3600
    return -angle if minus or side.upper() in ("S", "W") else angle
