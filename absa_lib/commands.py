"""What each ``absa`` command does with its arguments. The docstrings are the help texts."""

import argparse
import hashlib
import json
import logging
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import cast

from absa_lib import api, store
from absa_lib.data.catalogue import is_name, load_reviews
from absa_lib.data.columns import Layout
from absa_lib.data.prediction_files import check_output, save_predictions, write_json_lines
from absa_lib.data.predictions import Prediction
from absa_lib.errors import AbsaError
from absa_lib.files import sha256
from absa_lib.model_folder import UNADAPTED, check_destination, read_manifest
from absa_lib.schema import Task
from absa_lib.settings import Overrides

log = logging.getLogger(__name__)
Arguments = argparse.Namespace


def inspect(args: Arguments) -> None:
    """Count the sentences and tuples in labelled data, or for TOWE the instances of each type."""
    counts = api.load(args.data, args.task, encoding=args.encoding, sheet=args.sheet).counts()
    if args.json:
        print(json.dumps(counts))
        return
    for split, count in counts.items():
        print(f"{split:<6}", *(f"{number:>6} {what}" for what, number in count.items()))


def train(args: Arguments) -> None:
    """Train text-to-label, or a TOWE tagger, on a labelled source."""
    source = api.load(args.source, args.task, encoding=args.encoding, sheet=args.sheet)
    out = _model_folder(args, "train", args.source, source.task)
    api.train(source, profile=args.profile, **_overrides(args)).save(out)
    log.info("Saved the model in %s", out)


def adapt(args: Arguments) -> None:
    """Adapt from a labelled source to a target that needs no labels (BGCA)."""
    source = api.load(args.source, args.task)
    out = _model_folder(args, "adapt", args.target, source.task)
    reading = {key: getattr(args, key) for key in ("sample", "text_column", "encoding", "sheet")}
    model = api.adapt(args.target, source, profile=args.profile, **reading, **_overrides(args))
    model.save(out)
    log.info("Saved the model in %s, and the unadapted one in %s", out, out / UNADAPTED)
    if is_name(args.target):
        from absa_lib.display.comparison import before_and_after

        test = api.load(f"{args.target.partition(':')[0]}:test", model.task.name)
        print(before_and_after(model, test))


def predict(args: Arguments) -> None:
    """Extract tuples from a file of reviews, or with a tagger the opinions on given aspects."""
    if args.out:
        check_output(args.out)
        if args.out.resolve() == Path(args.file).resolve():
            raise AbsaError(f"{args.out} is the input: choose another --out")
    task = Task.named(read_manifest(Path(args.model))["task"])
    layout = Layout(*(getattr(args, option) for option in Layout._fields))
    total = sum(1 for _ in load_reviews(args.file, task, layout))  # finds any bad row at once
    if not total:
        raise AbsaError(f"{args.file} holds no reviews")
    model = api.load_model(
        args.model, device=args.device, decoder=args.decoder, vectors=args.vectors
    )

    def predict_from(row: int) -> Iterator[Prediction]:
        return model.stream(load_reviews(args.file, task, layout), total, row)

    if args.out:
        save_predictions(predict_from, args.out, _job(args, layout), task.aspect_is_given)
        log.info("Wrote %d rows to %s", total, args.out)
    else:
        write_json_lines(predict_from(0), sys.stdout)


def evaluate(args: Arguments) -> None:
    """Score a model on labelled data."""
    model = api.load_model(
        args.model, device=args.device, decoder=args.decoder, vectors=args.vectors
    )
    score = api.evaluate(
        model, args.data, test_space=args.test_space, encoding=args.encoding, sheet=args.sheet
    )
    print(json.dumps(score.as_dict()) if args.json else score)


def report(args: Arguments) -> None:
    """Turn predictions into one self-contained HTML page."""
    out = args.out or Path(args.predictions).with_suffix(".html")
    api.report(args.predictions, out, encoding=args.encoding, sheet=args.sheet)
    log.info("Wrote %s", out)


def reproduce(args: Arguments) -> None:
    """Run a table of either paper, or some of its cells, and write run records."""
    from absa_lib.experiments.reproduce import dry_run, is_recorded, run_and_tell
    from absa_lib.experiments.request import Request

    choices = args.task, args.source, args.target, args.method, args.seeds or [args.seed or 0]
    runs = Request(args.table, _overrides(args), *choices, args.profile).runs()
    missing = [run for run in runs if args.again or not is_recorded(run, args.results)]
    for run in (run for run in runs if run not in missing):
        print(f"{run}: recorded already; --again repeats it", flush=True)
    if args.dry_run:
        lines = dry_run(missing)
    elif args.slurm is None:
        lines = run_and_tell(args.table, runs, missing, args.results)
    elif find_spec("submitit"):
        from absa_lib.experiments.cluster import submit

        lines = submit(missing, args.results, args.slurm)
    else:
        raise AbsaError("--slurm needs submitit: pip install submitit")
    for line in lines:
        print(line, flush=True)


def cache(args: Arguments) -> None:
    """Show where the stage cache is and how large, or clear it."""
    if args.clear:
        store.clear_stages()
    print(f"{store.stages_size() / 1e9:.2f} GB in {store.stages_dir()}")


def _model_folder(args: Arguments, command: str, data: str, task: Task) -> Path:
    """Where to save, checked now rather than after the training."""
    variant = (getattr(args, option, None) for option in ("model", "train_space"))
    name = "-".join([command, Path(data).stem, task.name, *filter(None, variant)]).replace(":", "-")
    folder: Path = args.out or Path("runs") / name
    check_destination(folder)
    return folder


def _job(args: Arguments, layout: Layout) -> str:
    """A hash of all that decides a prediction."""
    folder = Path(args.model)
    files = [*sorted(folder.glob("*.json")), *sorted(folder.glob("*.safetensors"))]
    data = args.file if is_name(args.file) else sha256(Path(args.file))
    identity = repr((*map(sha256, files), data, layout, args.decoder))
    return hashlib.sha256(identity.encode()).hexdigest()


def _overrides(args: Arguments) -> Overrides:
    return cast(Overrides, {key: getattr(args, key, None) for key in Overrides.__annotations__})
