"""The ``absa`` command: its arguments, and turning a user's mistake into one line."""

import argparse
import csv
import logging
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr
from io import StringIO
from pathlib import Path
from typing import Any, NoReturn

from absa_lib import api, commands
from absa_lib.data.corpora import NAMES
from absa_lib.data.splits import DEFAULT_SAMPLE
from absa_lib.experiments.tables import BGCA_TABLES, METHODS, TOWE_TABLES
from absa_lib.schema import ALL_TASKS, SPACES, AbsaError
from absa_lib.settings import command_line_options

Command = Callable[[argparse.Namespace], Iterable[str] | None]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise AbsaError(f"{message}; see `{self.prog} --help`")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="absa", description="Aspect-based sentiment analysis across domains.")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    labelled = f"a labelled file, or NAME[:train|dev|test] from: {', '.join(NAMES)}"
    reviews = (
        "a .csv, .tsv, .xlsx, .parquet, .json, .jsonl or .txt file of reviews, or a named corpus"
    )
    options: dict[str, dict[str, Any]] = {
        "--task": {
            "choices": ALL_TASKS,
            "help": "default: aste, or a simpler task if a file's labels allow only that",
        },
        "--json": {"action": "store_true", "help": "print JSON"},
        "--out": {"type": Path, "metavar": "MODEL", "help": "default: a folder under runs/"},
        "--text-column": {
            "metavar": "C",
            "action": "append",
            "help": "the column or key that holds the text; repeat it to read several",
        },
        "--no-header": {
            "dest": "header",
            "action": "store_false",
            "help": "the first row is a review, and the columns are named 1, 2 and so on",
        },
        "--id-column": {"metavar": "C", "help": "the column of review ids; default: id"},
        "--encoding": {"help": "your file's encoding, such as cp1252 or utf-16; default: utf-8"},
        "--sheet": {"help": "the sheet to read, if several in an .xlsx file have reviews"},
        **{f"--{name.replace('_', '-')}": {**o} for name, o in command_line_options().items()},
    }
    options["--device"]["default"] = "auto"
    settings = [f"--{name.replace('_', '-')}" for name in command_line_options()]
    reading, columns = ["--encoding", "--sheet"], ["--text-column", "--id-column", "--no-header"]

    def command(run: Command, *shared: str) -> Callable[..., object]:
        subparser = subparsers.add_parser(run.__name__, help=run.__doc__, description=run.__doc__)
        subparser.set_defaults(run=run)
        for option in shared:
            subparser.add_argument(option, **options[option])
        return subparser.add_argument

    add = command(commands.inspect, "--task", "--json", *reading)
    add("data", help=labelled)

    add = command(commands.train, "--out", "--task", *settings, *reading)
    add("source", help=labelled)

    add = command(commands.adapt, "--out", "--task", *columns, *reading, *settings)
    add("target", help=reviews)
    add(
        "--source",
        default=api.DEFAULT_SOURCE,
        help=f"{labelled}; join several with +; default: %(default)s",
    )
    add("--distil", action="store_true", help="also train a small, fast model, in MODEL/student")
    add(
        "--sample",
        type=int,
        default=DEFAULT_SAMPLE,
        metavar="N",
        help="adapt to at most N of a file's sentences; default: %(default)s",
    )

    add = command(commands.predict, *columns, *reading, "--device", "--decoder", "--vectors")
    add("model", help="the folder of a saved model")
    add("file", help=reviews)
    add("--aspect-column", metavar="C", help="the aspects for a TOWE tagger; default: aspect")
    add(
        "--keep",
        type=column_names,
        action="extend",
        metavar="A,B",
        help="columns to copy into the predictions, such as a product, a date and a rating",
    )
    add("--out", type=Path, metavar="F", help="a .jsonl or .csv file; default: standard output")

    add = command(commands.evaluate, "--json", *reading, "--device", "--decoder", "--vectors")
    add("model", help="the folder of a saved model")
    add("data", help=labelled)
    add("--test-space", choices=SPACES, default="entire", help="default: %(default)s")

    add = command(commands.report, *reading)
    add("predictions", help="a file that predict wrote, corrected or not")
    add(
        "--out",
        type=Path,
        metavar="F",
        help="a .html or .xlsx file; default: the predictions' path, with .html",
    )
    add("--by", metavar="C", help="the kept column whose groups to compare")
    add("--date", metavar="C", help="the kept column of dates, for trends")
    add("--rating", metavar="C", help="the kept column of ratings")
    add("--date-order", metavar="ORDER", help="dmy, mdy or ymd, for dates such as 01/02/2024")
    add("--period", help="day, week, month, quarter or year; default: chosen from the dates")
    add("--themes", metavar="F", help="a themes file: edit the one that a report writes")
    add(
        "--encoder",
        type=lambda name: None if name == "none" else name,
        default=api.DEFAULT_ENCODER,
        help="groups aspects into themes: a hub name, a folder or none; default: %(default)s",
    )
    add(
        "--min-confidence",
        type=float,
        default=0.0,
        metavar="P",
        help="leave out tuples whose confidence is below P",
    )

    add = command(commands.reproduce, *settings)
    add("table", choices=[*BGCA_TABLES, *TOWE_TABLES])
    for part in "task", "source", "target":
        add(f"--{part}", help=f"only the cells with this {part}")
    add(
        "--method",
        type=lambda text: text.split(","),
        default=[],
        help=f"methods to run in place of the table's: {','.join(METHODS)},generated-N",
    )
    add("--seeds", type=numbers, help="run once with each seed, as in 0,1,2")
    add("--results", type=Path, default=Path("results"), help="default: %(default)s")
    add("--dry-run", action="store_true", help="list the stages, with estimated times")
    add("--jobs", type=int, default=1, metavar="N", help="run N stages at the same time")
    add("--again", action="store_true", help="also repeat the runs that have a record")
    add(
        "--slurm",
        nargs="*",
        metavar="KEY=VALUE",
        help="submit the runs to Slurm, with these sbatch options",
    )

    add = command(commands.cache)
    add("--clear", action="store_true", help="delete the stored stages")
    return parser


def numbers(text: str) -> list[int]:
    return [int(part) for part in text.split(",")]


def column_names(text: str) -> list[str]:
    """As in a CSV, a name that holds a comma has double quotes round it."""
    return [
        name for row in csv.reader(text.splitlines(), skipinitialspace=True) for name in row if name
    ]


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    with redirect_stderr(sys.stderr or StringIO()), _showing_progress():  # stderr may be closed
        try:
            args = build_parser().parse_args(argv)
            for line in args.run(args) or ():
                _print(line)
        except BrokenPipeError:  # as in `absa predict ... | head`
            return 141
        except (AbsaError, OSError) as error:
            print(f"absa: {error}", file=sys.stderr)
            return 2
        except KeyboardInterrupt:
            print(
                "absa: interrupted; the same command resumes a training, or a predict with --out",
                file=sys.stderr,
            )
            return 130
    return 0


def _print(line: str) -> None:
    if sys.stdout is None:
        raise AbsaError("standard output is closed")
    try:
        print(line, flush=True)
    except OSError as error:
        # Python would try to flush the same text again as it exits, and print a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise type(error)(f"could not write to standard output: {error.strerror}") from None


@contextmanager
def _showing_progress() -> Iterator[None]:
    """Send the library's log to standard error, and leave logging as it was afterwards."""
    logger, handler = logging.getLogger("absa_lib"), logging.StreamHandler()
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
