"""`python -m benchmarks [NAME...]` prints the rows of each named module, or of all.

A name may pick one function and give it sizes: `replay.defaults=100000,3`.
"""

import importlib
import multiprocessing
import os
import pkgutil
import sys
from pathlib import Path


def print_rows(asked: str) -> None:
    name, _, sizes = asked.partition("=")
    module_name, _, function = name.partition(".")
    module = importlib.import_module(f"benchmarks.{module_name}")
    if function or hasattr(module, "run"):
        for row in getattr(module, function or "run")(*map(int, filter(None, sizes.split(",")))):
            print(row, flush=True)


if __name__ == "__main__":
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    found = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    print(
        "| Work | tagdrift | Against | Result | Target | |\n|---|---|---|---|---|---|", flush=True
    )
    for name in sys.argv[1:] or [name for name in found if name != "__main__"]:
        # A process each, so that none inherits another's memory or imports.
        process = multiprocessing.get_context("fork").Process(target=print_rows, args=[name])
        process.start()
        process.join()
        if process.exitcode:
            sys.exit(f"benchmarks.{name} failed")
