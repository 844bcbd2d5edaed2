"""Coordinates written in a profile: "iPhone: 37.77,-122.43" or "40°45'40"N, 73°54'56"W"."""

import re

_NUMBER = r"\d{1,3}(?:\.\d+)?"
_ANGLE = (
    rf"(?<![\d.])([-−]|\b[NSEW] ?|)(?=\d+(?:\.\d|[°º]))({_NUMBER})"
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
    parts = list(pair.groups(""))
    if parts[0].strip().isalpha():  # in "N 38.5 W 77.2" the W belongs to the second angle
        parts[5] = parts[5] or parts[4]
    first, second = _degrees(*parts[:5]), _degrees(*parts[5:])
    return (first, second) if first < _SOUTHMOST_LATITUDE else (second, first)


def _degrees(sign: str, degrees: str, minutes: str, seconds: str, side: str) -> float:
    angle = float(degrees) + float(minutes or 0) / 60 + float(seconds or 0) / 3600
    return -angle if (sign or side).strip().upper() in ("-", "−", "S", "W") else angle
