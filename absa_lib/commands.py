"""What each ``absa`` command does, and the lines that it prints. The docstrings are its help."""

import argparse
import hashlib
import json
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from absa_lib import api
from absa_lib.bgca.labels import linearize, show
from absa_lib.data.corpora import is_name, load_reviews, with_aspect_column
from absa_lib.data.predictions import Prediction, as_json, check_output, save_predictions
from absa_lib.data.reviews import columns_left_behind
from absa_lib.data.tables import Layout
from absa_lib.engine import stages
from absa_lib.engine.files import sha256
from absa_lib.engine.saving import STUDENT, UNADAPTED, check_destination, read_manifest
from absa_lib.evaluation import answer, as_labels, compare, is_right
from absa_lib.experiments.jobs import submit
from absa_lib.experiments.reproduce import dry_run, run_and_summarise
from absa_lib.experiments.runs import select_runs
from absa_lib.model import Model
from absa_lib.schema import AbsaError, Corpus, Task
from absa_lib.settings import command_line_options

log = logging.getLogger(__name__)
Arguments = argparse.Namespace

_EXAMPLES = 3  # sentences that adapt shows before and after


def inspect(args: Arguments) -> Iterator[str]:
    """Count the sentences and tuples in labelled data, or for TOWE the instances of each type."""
    counts = api.load(args.data, args.task, encoding=args.encoding, sheet=args.sheet).counts()
    if args.json:
        yield json.dumps(counts)
        return
    for split, count in counts.items():
        yield " ".join([f"{split:<6}", *(f"{number:>6} {what}" for what, number in count.items())])


def train(args: Arguments) -> None:
    """Train a source-only model, or a TOWE tagger, on a labelled source."""
    source = api.load(args.source, args.task, encoding=args.encoding, sheet=args.sheet)
    out = _model_folder(args, "train", args.source, source.task)
    api.train(source, **_settings(args)).save(out)
    log.info("Saved the model in %s", out)


def adapt(args: Arguments) -> Iterator[str]:
    """Adapt from a labelled source to a target that needs no labels."""
    source = api.as_corpus(args.source, args.task, Layout(encoding=args.encoding, sheet=args.sheet))
    out = _model_folder(args, "adapt", args.target, source.task)
    options = "distil", "sample", "text_column", "header", "encoding", "sheet"
    reading = {option: getattr(args, option) for option in options}
    model = api.adapt(args.target, source, **reading, **_settings(args))
    model.save(out)
    log.info("Saved the adapted model in %s, and the source-only model in %s", out, out / UNADAPTED)
    if model.student:
        log.info("Saved the student in %s", out / STUDENT)
    if is_name(args.target):
        test = api.load(f"{args.target.partition(':')[0]}:test", model.task.name)
        yield from _before_and_after(model, test)


def predict(args: Arguments) -> Iterator[str]:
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
    if not args.keep and not is_name(args.file):
        _name_columns_left_behind(Path(args.file), with_aspect_column(layout, task))
    model = api.load_alone(args.model, args.device, decoder=args.decoder, vectors=args.vectors)

    def predict_from(row: int) -> Iterator[Prediction]:
        return model.stream(load_reviews(args.file, task, layout), total, row)

    if args.out:
        save_predictions(predict_from, args.out, _job(args, layout))
        log.info("Wrote %d rows to %s", total, args.out)
    else:
        yield from map(as_json, predict_from(0))


def evaluate(args: Arguments) -> Iterator[str]:
    """Score a model on labelled data."""
    model = api.load_model(
        args.model, device=args.device, decoder=args.decoder, vectors=args.vectors
    )
    score = api.evaluate(
        model, args.data, test_space=args.test_space, encoding=args.encoding, sheet=args.sheet
    )
    yield json.dumps(score.as_dict()) if args.json else str(score)


def report(args: Arguments) -> None:
    """Summarise predictions by theme, as one self-contained HTML page or a workbook."""
    out = args.out or Path(args.predictions).with_suffix(".html")
    options = {key: value for key, value in vars(args).items() if key not in ("run", "out")}
    api.report(out=out, **options)
    log.info("Wrote %s", out)


def reproduce(args: Arguments) -> Iterator[str]:
    """Run a table of either paper, or some of its cells, and write run records."""
    if args.jobs < 1 or (args.jobs > 1 and args.slurm is not None):
        raise AbsaError("--jobs is a positive number of processes, and does not go with --slurm")
    cells = {part: getattr(args, part) for part in ("task", "source", "target")}
    seeds = args.seeds or [args.seed or 0]
    runs = select_runs(args.table, **cells, methods=args.method, seeds=seeds, **_settings(args))
    missing = [run for run in runs if args.again or not run.is_recorded(args.results)]
    yield from (
        f"{run}: recorded already; --again repeats it" for run in runs if run not in missing
    )
    if args.dry_run:
        yield from dry_run(missing)
    elif args.slurm is None:
        yield from run_and_summarise(args.table, runs, missing, args.results, args.jobs)
    else:
        yield from submit(missing, args.results, args.slurm)


def cache(args: Arguments) -> Iterator[str]:
    """Show where the stage cache is and how large, or clear it."""
    if args.clear:
        stages.clear_stages()
    yield f"{stages.stages_size() / 1e9:.2f} GB in {stages.stages_dir()}"


def _before_and_after(model: Model, test: Corpus) -> Iterator[str]:
    """An adapted model's scores, and the first sentences that it corrected and spoiled."""
    assert model.unadapted
    rows, task = test.split("test"), model.task
    before, after = (as_labels(answer(m.extractor, rows), rows) for m in (model.unadapted, model))
    yield f"{task.name} on {test.name}\n{compare(before, after, rows, task)}"
    for change, right, wrong in ("corrected", after, before), ("spoiled", before, after):
        changed = [
            n for n, row in enumerate(rows) if is_right(right[n], row) > is_right(wrong[n], row)
        ]
        yield f"\nAdapting {change} {len(changed)} of {len(rows)} sentences."
        for n in changed[:_EXAMPLES]:
            yield f"  {rows[n].text}"
            for name, labels in ("source-only", before[n]), ("adapted", after[n]):
                yield f"    {name:<12} {show(linearize(labels, task))}"


def _model_folder(args: Arguments, command: str, data: str, task: Task) -> Path:
    """Where to save, checked now rather than after the training."""
    variant = (getattr(args, option, None) for option in ("model", "train_space"))
    name = "-".join([command, Path(data).stem, task.name, *filter(None, variant)]).replace(":", "-")
    folder: Path = args.out or Path("runs") / name
    check_destination(folder)
    return folder


def _name_columns_left_behind(path: Path, layout: Layout) -> None:
    if names := columns_left_behind(path, layout):
        listed = ", ".join(repr(name[:30]) for name in names[:40])
        log.info("Columns not copied to the predictions (see --keep): %s", listed)


def _job(args: Arguments, layout: Layout) -> str:
    """A hash of everything that the predictions depend on."""
    folder = Path(args.model)
    files = [*sorted(folder.glob("*.json")), *sorted(folder.glob("*.safetensors"))]
    data = args.file if is_name(args.file) else sha256(Path(args.file))
    identity = repr((*map(sha256, files), data, layout, args.decoder))
    return hashlib.sha256(identity.encode()).hexdigest()


def _settings(args: Arguments) -> dict[str, Any]:
    return {name: getattr(args, name) for name in command_line_options()}
