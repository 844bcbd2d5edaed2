"""The API as a program reads it."""

import json
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener


def fetch(url, **options):
    """The answer, whatever its status."""
    try:
        return build_opener(ProxyHandler({})).open(Request(url, **options), timeout=60)
    except HTTPError as answer:
        return answer


def get(dashboard_url, path):
    with fetch(f"{dashboard_url}api/{path}") as answer:
        assert answer.status == 200, answer.read()
        return json.load(answer)
