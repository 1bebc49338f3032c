"""Run all the benchmarks, or those named: python -m benchmarks papers peers"""

import importlib
import os
import platform
import sys

from lookalike.machine import usable_cores

NAMES = [
    "papers",
    "quality",
    "text",
    "copies",
    "clearing",
    "bursts",
    "grouping",
    "audit",
    "peers",
    "scale",
    "features",
    "filters",
    "jobs",
    "serving",
    "writer",
]

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(NAMES):
        raise SystemExit(f"there is no benchmark {unknown.pop()}; choose from {', '.join(NAMES)}")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or every process compiles all that it imports
    print(f"{platform.system()} {platform.machine()}, {usable_cores()} cores, Python {platform.python_version()}")
    for name in sys.argv[1:] or NAMES:
        importlib.import_module(f"benchmarks.{name}").main()
