"""Runs pages of the manual, and rewrites the output that each shows: `python -m benchmarks.outputs docs/tour.md`.

An output is a `text` block that directly follows a `python` block.
"""

import re
import sys
from contextlib import chdir, redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

_EXAMPLE = re.compile(r"(?ms)^(?P<fenced>```python\n(?P<code>.*?)^```\n)(?P<output>\n```text\n.*?^```\n)?")


def with_current_outputs(page: str) -> str:
    names = {"__name__": "example"}

    def rerun(example: re.Match[str]) -> str:
        with redirect_stdout(StringIO()) as printed:
            exec(example["code"], names)
        lines = "".join(f"{line.rstrip()}\n" for line in printed.getvalue().splitlines())
        return f"{example['fenced']}\n```text\n{lines}```\n" if example["output"] else example["fenced"]

    with TemporaryDirectory() as folder, chdir(folder):
        return _EXAMPLE.sub(rerun, page)


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        path.write_text(with_current_outputs(path.read_text(encoding="utf-8")), encoding="utf-8")
