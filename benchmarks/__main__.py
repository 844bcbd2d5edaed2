"""`python -m benchmarks [NAME...]` prints the table of docs/performance.md."""

import importlib
import os
import pkgutil
import sys
from pathlib import Path

if __name__ == "__main__":
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    found = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    print("| Work | tagdrift | Against | Result | Target | |\n|---|---|---|---|---|---|")
    for name in sys.argv[1:] or [name for name in found if name != "__main__"]:
        module = importlib.import_module(f"benchmarks.{name}")
        for row in module.run() if hasattr(module, "run") else ():
            print(row, flush=True)
