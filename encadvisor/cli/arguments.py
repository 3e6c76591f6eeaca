"""The commands and their flags."""

import argparse
import codecs
import re
import sys
from pathlib import Path
from typing import Any, NoReturn

from encadvisor import __version__

FAMILY_NAMES = ("linear", "tree", "forest", "boosting", "neighbors", "svm", "neural", "naive_bayes")
_EXAMPLES = """examples:
  encadvisor demo
  encadvisor profile customers.csv
  encadvisor advise customers.csv --target churned --model linear --save plan.encadvisor
  encadvisor compare customers.csv --target churned --model linear boosting --report encoders.html
  encadvisor transform plan.encadvisor new.csv --out encoded.csv
  encadvisor check plan.encadvisor new.csv --report drift.html"""
_KINDS = "a kind (zip=nominal, day=datetime:%%d/%%m/%%Y) or an order (size=S,M,L)"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"encadvisor: error: {message}. See '{self.prog} --help'.\n")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="encadvisor",
        description="Tells you how to encode a table for your model, and proves it.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"encadvisor {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, title="commands", metavar="COMMAND")
    for name, summary, add_flags in [
        ("demo", "advise on a generated table, and write the report", _demo),
        ("profile", "say what each column of a file is, and why", _profile),
        ("advise", "find, score and save the encoding of a file for a model", _advise),
        ("compare", "score encoders against each other on a file, for one model or several", _compare),
        ("transform", "encode a file of any size by a saved plan", _transform),
        ("check", "compare a file with a saved plan's training table; status 3 means drift", _check),
    ]:
        command = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        add_flags(command)
        command.add_argument("--traceback", action="store_true", help="on an error, show where it arose")
    return parser


def _demo(command: argparse.ArgumentParser) -> None:
    command.add_argument("--model", choices=FAMILY_NAMES, default="linear", metavar="FAMILY", help=_families("linear"))
    _output(command, "--report", "where to write the report (default: %(default)s)", default="encadvisor-demo.html")
    _output(command, "--data", "also write the table as CSV, to try the other commands on")


def _profile(command: argparse.ArgumentParser) -> None:
    _input(command, _KINDS)
    command.add_argument("--json", action="store_true", help="print JSON that maps each column to its profile")
    _output(command, "--report", "write the profile as an HTML page")


def _question(command: argparse.ArgumentParser, **model: Any) -> None:
    add = command.add_argument_group("the question").add_argument
    add("--target", required=True, metavar="COL", help="the column to predict")
    add("--model", required=True, choices=FAMILY_NAMES, metavar="FAMILY", **model)
    add("--task", choices=("classification", "regression"), help="default: labels and a few whole values are classes")
    add("--groups", metavar="COL", help="keep rows with the same value in one fold")
    add("--time", metavar="COL", help="validate and encode forward in time")
    add("--weight", metavar="COL", help="the rows' weights")
    add("--exposure", metavar="COL", help="the target is a count or total over this column; predict its rate")
    add(
        "--monotone",
        action="append",
        default=[],
        type=_direction,
        metavar="COL=1",
        help="the prediction never falls (1) or never rises (-1) with this column; repeatable",
    )
    add("--scoring", metavar="NAME", help="a scikit-learn metric, such as roc_auc (default: a loss to suit the model)")


def _advise(command: argparse.ArgumentParser) -> None:
    _question(command, help=_families(None))
    add = command.add_argument_group("the search").add_argument
    add("--trials", "--n-trials", type=int, metavar="N", help="the most plans to try; 0 takes the rules' plan")
    add("--time-budget", type=float, metavar="S", help="seconds to spend, apart from the final fit")
    add("--cv", type=int, metavar="N", help="the search's number of folds")
    _jobs_and_seed(add)
    add("--no-construct", action="store_true", help="each output comes from one column; numbers are only scaled")
    add("--portable", action="store_true", help="use only what SQL and ONNX can express; --sql and --onnx imply it")
    add("--readable", action="store_true", help="a scorecard or tariff: at most 10 named groups or ranges a column")
    add("--rules", type=Path, metavar="PATH", help="your own rule file, laid over ours")
    add("--storage", type=Path, metavar="PATH", help="keep the search in this file, and resume it from there")

    outputs = command.add_argument_group("what to write")
    _output(outputs, "--report", "the report, as one HTML page")
    _output(outputs, "--save", "the fitted plan, for 'encadvisor transform' and encadvisor.load")
    _output(outputs, "--python", "the unfitted plan, as Python source")
    _output(outputs, "--onnx", "the fitted plan and model, as one ONNX file")
    _output(outputs, "--sql", "the fitted plan, as one SELECT")
    add = outputs.add_argument
    add("--sql-table", metavar="NAME", help="the table to select from (default: FILE's name without its ending)")
    add("--sql-dialect", choices=("duckdb", "postgres"), default="duckdb", help="default: %(default)s")
    _input(command, f"{_KINDS}, an encoder (city=woe) or drop (id=drop)")


def _compare(command: argparse.ArgumentParser) -> None:
    _question(command, action="extend", nargs="+", help=f"{_families(None)}; give several to compare them too")
    add = command.add_argument_group("the comparison").add_argument
    add("--encoder", "--encoders", action="extend", nargs="+", metavar="NAME", help="default: each family that suits")
    add("--trials", "--n-trials", type=int, metavar="N", help="trials to tune each encoder; 0 tunes none (default: 8)")
    add("--time-budget", type=float, metavar="S", help="seconds after which no further encoder is started or tuned")
    add("--cv", type=int, metavar="N", help="the number of folds (default: 5, of which a large table uses some)")
    _jobs_and_seed(add)
    add("--by-column", action="store_true", help="also print the best encoder for each column")

    outputs = command.add_argument_group("what to write")
    _output(outputs, "--report", "the comparison, as one HTML page with plots")
    _output(outputs, "--out", "the table of scores, as CSV")
    _input(command, f"{_KINDS}, an encoder to keep throughout (city=woe) or drop (id=drop)")


def _jobs_and_seed(add: Any) -> None:
    add("--jobs", "--n-jobs", type=int, metavar="N", help="model fits to run at once; -1 uses every core")
    add("--seed", type=int, default=0, metavar="N", help="seeds the folds, the search and the model (default: 0)")


def _transform(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    _output(command, "--out", "a .csv, .tsv, .txt or .parquet file, or - for CSV on stdout", required=True)
    add("--keep", action="append", default=[], metavar="COL", help="copy this column to the output; repeatable")
    add("--as-new", action="store_true", help="treat training rows as new too: to predict for them, never to train")
    _plan_and_input(command)


def _check(command: argparse.ArgumentParser) -> None:
    _output(command, "--report", "write the comparison as an HTML page, with plots")
    command.add_argument("--json", action="store_true", help="print JSON that maps each column to its figures")
    _plan_and_input(command)


def _plan_and_input(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("plan", type=Path, metavar="PLAN", help="a file written by 'advise --save' or Advice.save")
    add("--batch-rows", type=_positive, metavar="N", help="rows to hold at once (default: sized to the plan's width)")
    _input(command, "its dates' format in this file (day=datetime:%%d/%%m/%%Y)")


def _input(command: argparse.ArgumentParser, overrides: str) -> None:
    command.add_argument(
        "file", type=Path, metavar="FILE", help="CSV or other text, .xlsx, .parquet, .jsonl, .dta or .arff"
    )
    group = command.add_argument_group("how to read FILE", "Each is found from the file unless you give it.")
    add = group.add_argument
    add("--column", action="append", default=[], type=_pair, metavar="COL=AS", help=f"{overrides}; repeatable")
    add("--encoding", type=_encoding, metavar="NAME", help="such as utf-8, utf-16 or cp1252")
    add("--delimiter", type=_delimiter, metavar="CHAR", help="what separates the cells, or 'tab' or 'space'")
    add("--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark: '.' or ','")
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    either = group.add_mutually_exclusive_group().add_argument
    either(
        "--header-row", type=_header_lines, metavar="N", help="the line, from 1, that holds the names; 3-4 joins two"
    )
    either("--no-header", action="store_true", help="there are no names: the columns are column_1, column_2, ...")
    add("--skip-rows", action="extend", type=_lines, metavar="LINES", help="lines to leave out, such as 1-3,8,120-")
    add("--all-rows", action="store_true", help="every row below the header is data, even if it looks like a total")


def _output(group: Any, flag: str, summary: str, **options: Any) -> None:
    group.add_argument(flag, type=Path, metavar="PATH", help=summary, **options)


def _families(default: str | None) -> str:
    return f"one of {', '.join(FAMILY_NAMES)}" + (f" (default: {default})" if default else "")


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"must be a whole number from 1, got {text!r}")
    return int(text)


def _lines(text: str) -> list[range]:
    """ "120-" runs to the end of the file."""
    matches = [re.fullmatch(r"\s*([1-9]\d*)(-(\d*))?\s*", part) for part in text.split(",")]
    ranges = [range(int(m[1]), int(m[3] or sys.maxsize - 1 if m[2] else m[1]) + 1) if m else range(0) for m in matches]
    if not all(ranges):
        raise argparse.ArgumentTypeError(f"must be lines from 1, such as 3 or 3-5, got {text!r}")
    return ranges


def _header_lines(text: str) -> range:
    first, *others = _lines(text)
    if others or first.stop == sys.maxsize:
        raise argparse.ArgumentTypeError(f"must be one line or one range, such as 3 or 3-4, got {text!r}")
    return first


def _pair(text: str) -> tuple[str, str | list[str]]:
    name, _, value = text.partition("=")
    if not value:
        raise argparse.ArgumentTypeError(f"must be COL=AS, such as zip=nominal, got {text!r}")
    return name, value.split(",") if "," in value and not value.startswith("datetime:") else value


def _direction(text: str) -> tuple[str, int]:
    name, _, value = text.rpartition("=")
    if not name or value not in ("1", "+1", "-1"):
        raise argparse.ArgumentTypeError(f"must be COL=1 or COL=-1, got {text!r}")
    return name, int(value)


def _encoding(name: str) -> str:
    try:
        return codecs.lookup(name).name
    except LookupError:
        raise argparse.ArgumentTypeError(f"there is no encoding {name!r}") from None


def _delimiter(text: str) -> str:
    text = {"tab": "\t", r"\t": "\t", "space": " "}.get(text, text)
    if len(text) != 1:
        raise argparse.ArgumentTypeError(f"must be one character, 'tab' or 'space', got {text!r}")
    return text
