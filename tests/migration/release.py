"""Release 0.1.0 itself, taken from the repository's history and run in child processes."""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests.servers.process import MissingProgramError

COMMIT = "0afd1055c97a33aee970aa78b015d06012dc4a0b"


class Release:
    def __init__(self, folder):
        command = ["git", "-C", Path(__file__).parents[2], "archive", COMMIT, "services"]
        archive = subprocess.run(command, capture_output=True)
        if archive.returncode:
            raise MissingProgramError(f"this clone's history lacks release 0.1.0, {COMMIT}")
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
        self.environment = {"PYTHONPATH": str(folder / "services")}

    def python(self, *arguments, environment=os.environ):
        command = [sys.executable, *map(str, arguments)]
        options = {"env": {**environment, **self.environment}, "capture_output": True, "text": True}
        done = subprocess.run(command, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def replay(self, posts, out, *flags):
        self.python("-m", "tagdrift", "replay", posts, "--out", out, "--workers", 1, *flags)
        return out


def alerts_in(folder):
    return [json.loads(line) for line in (folder / "alerts.jsonl").read_bytes().splitlines()]


def narrowed(new, old):
    """`new`, without the fields that `old` lacks, at any depth."""
    if isinstance(old, dict):
        return {name: narrowed(new[name], old[name]) for name in old}
    if isinstance(old, list) and len(old) == len(new):
        return list(map(narrowed, new, old))
    return new


def without(alert, *names):
    return {name: value for name, value in alert.items() if name not in names}
