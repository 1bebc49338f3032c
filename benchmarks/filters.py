"""A filtered search among 100,000, beside an unfiltered one."""

import functools

from benchmarks import inputs
from benchmarks.processes import command
from benchmarks.scale import index_of
from benchmarks.tables import side_by_side, table
from lookalike import Index

FILTERS = {"taken": "2015..2019", "camera": "model 1", "min_side": 100}  # a half, three tenths, and all


def main() -> None:
    folder, path = inputs.library(100_000), index_of(100_000)
    with Index(path) as index:
        query = index.files(folder, stop=1, taken="2010..")[0].path
        whole = functools.partial(command, "search", query, folder, "--no-update", "--index", path)
        warm = functools.partial(index.search_many, [query] * 30, folder=folder)
        rows = []
        for name, value in FILTERS.items():
            option = f"--{name.replace('_', '-')}"
            times = side_by_side(
                whole, functools.partial(whole, option, value), warm, functools.partial(warm, **{name: value}), rounds=9
            )
            rows.append([f"`{option}`", f"{times[1] / times[0]:.2f}", f"{times[3] / times[2]:.2f}"])
    table("Time with a filter, over time without", ["Filter", "Command", "Python"], rows)
