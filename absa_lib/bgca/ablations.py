"""Section 5.4: BGCA with one part changed, and the control that the paper lacks."""

import math
import random
from collections.abc import Sequence
from dataclasses import replace

from absa_lib.bgca.filtering import read_kept
from absa_lib.bgca.text_to_label import Recipe, read_pseudo_labels, train_text_to_label
from absa_lib.errors import AbsaError
from absa_lib.locate import with_labels
from absa_lib.schema import Sentence
from absa_lib.store import Stored, Workspace
from absa_lib.training import read_history


def self_train(
    workspace: Workspace,
    start: Stored,
    source: Sequence[Sentence],
    pseudo_labels: Stored,
    target: Sequence[Sentence],
    keeps_empty: bool,
    recipe: Recipe,
) -> None:
    """The target's own sentences, with their pseudo-labels, take the place of generated pairs."""
    labelled = [
        with_labels(sentence, labels)
        for sentence, labels in zip(target, read_pseudo_labels(pseudo_labels), strict=True)
        if labels is not None
    ]
    train = [*source, *(sentence for sentence in labelled if sentence.mentions or keeps_empty)]
    train_text_to_label(workspace, start, train, recipe)


def train_on_generated(
    workspace: Workspace, start: Stored, filtered: Stored, size: int | None, recipe: Recipe
) -> None:
    """Figure 2: the final training without the source, on so many kept pairs, or on all."""
    kept = read_kept(filtered)
    if len(kept) < (size or 1):
        raise AbsaError(f"only {len(kept)} generated pairs were kept, and this run needs more")
    random.Random(recipe.schedule.seed).shuffle(kept)  # so that each size holds the smaller ones
    train_text_to_label(workspace, start, kept[:size], recipe)


def train_as_long(
    workspace: Workspace,
    start: Stored,
    source: Sequence[Sentence],
    first: Stored,
    writer: Stored,
    adapted: Stored,
    recipe: Recipe,
) -> None:
    """The control: the source alone, for as many updates as BGCA's three trainings together."""
    per_epoch = count_updates([first]) / recipe.schedule.epochs
    epochs = math.ceil(count_updates([first, writer, adapted]) / per_epoch)
    longer = recipe._replace(schedule=replace(recipe.schedule, epochs=epochs))
    train_text_to_label(workspace, start, source, longer)


def count_updates(trainings: Sequence[Stored]) -> int:
    return sum(len(epoch["losses"]) for stage in trainings for epoch in read_history(stage))
