"""What each ``absa`` command does with its arguments. The docstrings are the help texts."""

import argparse
import json
import logging
import sys
from pathlib import Path
from typing import cast

from absa_lib import api, store
from absa_lib.data.catalogue import is_name, load_reviews
from absa_lib.data.predictions import check_output, save_predictions, write_json_lines
from absa_lib.errors import AbsaError
from absa_lib.experiments import reproduce as tables
from absa_lib.model_folder import check_destination
from absa_lib.settings import Overrides

log = logging.getLogger(__name__)
Arguments = argparse.Namespace


def inspect(args: Arguments) -> None:
    """Count the sentences and tuples in labelled data, or for TOWE the instances of each type."""
    counts = api.load(args.data, args.task).counts()
    if args.json:
        print(json.dumps(counts))
        return
    for split, count in counts.items():
        print(f"{split:<6}", *(f"{number:>6} {what}" for what, number in count.items()))


def train(args: Arguments) -> None:
    """Train text-to-label, or a TOWE tagger, on a labelled source."""
    out = _model_folder(args, "train", args.source)
    api.train(args.source, task=args.task, profile=args.profile, **_overrides(args)).save(out)
    log.info("Saved the model in %s", out)


def adapt(args: Arguments) -> None:
    """Adapt from a labelled source to a target that needs no labels (BGCA)."""
    out = _model_folder(args, "adapt", args.target)
    source, overrides = api.load(args.source, args.task), _overrides(args)
    after = api.adapt(
        args.target, source, profile=args.profile, text_column=args.text_column, **overrides
    )
    after.save(out)
    log.info("Saved the model in %s", out)
    if is_name(args.target):
        from absa_lib.display.comparison import compare
        from absa_lib.model import Model

        before = api.train(source, profile=args.profile, **overrides)  # a stored stage by now
        assert isinstance(before, Model)
        test = api.load(f"{args.target.partition(':')[0]}:test", args.task)
        extractors = {"before": before.extractor, "after": after.extractor}
        print(f"{args.task} on {test.name}\n{compare(extractors, test.split('test'))}")


def predict(args: Arguments) -> None:
    """Extract tuples from a file of reviews, or with a tagger the opinions on given aspects."""
    if args.out:
        check_output(args.out)
        if args.out.resolve() == Path(args.file).resolve():
            raise AbsaError(f"{args.out} is the input: choose another --out")
    model = api.load_model(
        args.model, device=args.device, decoder=args.decoder, vectors=args.vectors
    )
    reviews = load_reviews(args.file, model.task, args.text_column, args.aspect_column)
    predictions = model.stream(reviews)
    if args.out:
        save_predictions(predictions, args.out, has_notes=model.task.aspect_is_given)
    else:
        write_json_lines(predictions, sys.stdout)


def evaluate(args: Arguments) -> None:
    """Score a model on labelled data."""
    model = api.load_model(
        args.model, device=args.device, decoder=args.decoder, vectors=args.vectors
    )
    score = api.evaluate(model, args.data, test_space=args.test_space)
    print(json.dumps(score.as_dict()) if args.json else score)


def reproduce(args: Arguments) -> None:
    """Run a table of either paper, or some of its cells, and write run records."""
    request = tables.Request(
        args.table,
        args.task,
        args.source,
        args.target,
        args.profile,
        _overrides(args),
        seeds=args.seeds or [args.seed or 0],
        results=args.results,
        dry_run=args.dry_run,
    )
    for line in tables.reproduce(request):
        print(line, flush=True)


def cache(args: Arguments) -> None:
    """Show where the stage cache is and how large, or clear it."""
    if args.clear:
        store.clear_stages()
    print(f"{store.stages_size() / 1e9:.2f} GB in {store.stages_dir()}")


def _model_folder(args: Arguments, command: str, data: str) -> Path:
    """Where to save, checked now rather than after the training."""
    variant = (getattr(args, option, None) for option in ("model", "train_space"))
    name = "-".join([command, Path(data).stem, args.task, *filter(None, variant)]).replace(":", "-")
    folder: Path = args.out or Path("runs") / name
    check_destination(folder)
    return folder


def _overrides(args: Arguments) -> Overrides:
    return cast(Overrides, {key: getattr(args, key, None) for key in Overrides.__annotations__})
