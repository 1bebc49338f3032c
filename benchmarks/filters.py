"""A filtered search among 100,000, beside an unfiltered one."""

import functools
from collections.abc import Callable

from benchmarks import inputs
from benchmarks.processes import command, server
from benchmarks.scale import index_of
from benchmarks.tables import side_by_side, table
from lookalike import Index

FILTERS = {"taken": "2015..2019", "camera": "model 1", "min_side": 100}  # a half, three tenths, and all


def main() -> None:
    folder, path = inputs.library(100_000), index_of(100_000)
    with Index(path) as index, server(folder, path, "--no-update") as (client, _):
        query = index.files(folder, stop=1, taken="2010..")[0]

        def by_command(**filters: object) -> None:
            options = (f"--{name.replace('_', '-')}={value}" for name, value in filters.items())
            command("search", query.path, folder, "--no-update", "--index", path, *options)

        def in_python(**filters: object) -> None:
            index.search_many([query.path] * 30, folder=folder, **filters)

        def by_http(**filters: object) -> None:
            for _ in range(10):
                client.get("/search", params={"id": query.id, **filters}).raise_for_status()

        def ratio(search: Callable[..., None], name: str) -> str:
            plain, filtered = side_by_side(search, functools.partial(search, **{name: FILTERS[name]}), rounds=9)
            return f"{filtered / plain:.2f}"

        rows = ([f"`{name}`", *(ratio(one, name) for one in (by_command, in_python, by_http))] for name in FILTERS)
        table("Time with a filter, over time without", ["Filter", "Command", "Python", "HTTP"], rows)
