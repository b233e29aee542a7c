"""Section 4.3: text-to-label once more, on the source and the generated pairs that were kept."""

from collections.abc import Sequence

from absa_lib.bgca.filtering import read_kept
from absa_lib.bgca.text_to_label import Recipe, train_text_to_label
from absa_lib.schema import Sentence
from absa_lib.store import Stored, Workspace


def train_final(
    workspace: Workspace,
    start: Stored,
    source: Sequence[Sentence],
    filtered: Stored,
    recipe: Recipe,
) -> None:
    train = [*source, *read_kept(filtered)]
    train_text_to_label(workspace, start, train, recipe)
