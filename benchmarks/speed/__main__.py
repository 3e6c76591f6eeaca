"""Times every public interface beside its fastest peer, and records peak memory."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from benchmarks.quality.tables import RDATASETS, in_folder
from benchmarks.speed import comparing, encoders, growth, interfaces
from benchmarks.speed.timing import Case, report

_GENERATED: dict[str, Case] = {
    "target": encoders.target,
    "encoders-shared": encoders.shared,
    "encoders-other": encoders.others,
    "commands": interfaces.commands,
    **{shape: partial(growth.grown, shape) for shape in growth.SHAPES},
}
_ON_TABLES: dict[str, Case] = {
    "profile": interfaces.profiling,
    "transform": interfaces.transform,
    "calls": interfaces.calls,
    "jobs": interfaces.jobs,
    "compare": comparing.ten_encoders,
    "compare-whole": comparing.whole_table,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"by default all of: {', '.join(_GENERATED | _ON_TABLES)}")
    parser.add_argument("--tables", nargs="+", default=["lending_club"], help=f"for {', '.join(_ON_TABLES)}")
    parser.add_argument("--folder", type=Path, help="Parquet files and their manifest.json, in place of rdatasets")
    arguments = parser.parse_args()
    wanted = arguments.cases or [*_GENERATED, *_ON_TABLES]
    if unknown := set(wanted) - {*_GENERATED, *_ON_TABLES}:
        parser.error(f"no case {', '.join(unknown)}")
    sources = in_folder(arguments.folder) if arguments.folder else RDATASETS
    cases = {name: case for name, case in _GENERATED.items() if name in wanted}
    for name, case in _ON_TABLES.items():
        if name in wanted:
            if unknown := set(arguments.tables) - set(sources):
                parser.error(f"no table {', '.join(unknown)}; choose from {', '.join(sources)}")
            cases |= {f"{name}, {table}": partial(case, sources[table]) for table in arguments.tables}
    for name, case in cases.items():
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:  # so that the peak is this case's own
            fresh.submit(report, name, case).result()


if __name__ == "__main__":
    main()
