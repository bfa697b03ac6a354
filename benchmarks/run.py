"""Generates inputs, runs qagate beside its peers, and prints the tables of docs/performance.md."""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

from coverage_gate import coverage_rows
from growth import growth_rows
from loading import loading_rows
from past import past_rows
from pipelines import pipeline_rows
from sharing import sharing_rows
from speed import peer_rows, speed_rows
from traps import trap_rows


def print_table(rows: Iterator[list[str]]) -> None:
    for number, row in enumerate(rows):
        print(f"| {' | '.join(row)} |" + ("" if number else "\n|" + " --- |" * len(row)), flush=True)
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "table",
        nargs="?",
        choices=["speed", "growth", "loading", "past", "coverage", "sharing", "peers", "traps", "pipelines"],
        help="only this table",
    )
    parser.add_argument("--only", default="", metavar="TEXT", help="only the speed rows whose name has this")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="qagate-benchmark-") as name:
        scratch = Path(name)
        tables = {
            "speed": speed_rows(scratch, arguments.only),
            "growth": growth_rows(scratch),
            "loading": loading_rows(),
            "past": past_rows(scratch),
            "coverage": coverage_rows(scratch),
            "sharing": sharing_rows(scratch),
            "peers": peer_rows(scratch),
            "traps": trap_rows(scratch),
            "pipelines": pipeline_rows(scratch),
        }
        for table, rows in tables.items():
            if arguments.table in (None, table):
                print_table(rows)


if __name__ == "__main__":
    main()
