from dataclasses import replace

from absa_lib.evaluation import assess, compare
from absa_lib.metrics import Score
from absa_lib.schema import TASKS, Label, Mention, Span
from absa_lib.text import split_words

LOUD, BARE = Label("fan", "loud", "negative"), Label("fan", None, "negative")
NO_ASPECT = split_words("loud fan")
TYPE_1 = replace(NO_ASPECT, mentions=(Mention(Span(1, 2), Span(0, 1), "negative"),))
TYPE_2 = replace(NO_ASPECT, mentions=(Mention(Span(1, 2), None, "negative"),))


def test_f1_leaves_out_aspects_without_an_opinion_and_they_are_scored_apart():
    rows = [TYPE_1, TYPE_2, TYPE_2, NO_ASPECT, NO_ASPECT, NO_ASPECT]
    result = assess([[LOUD], [BARE], [LOUD], [BARE], [LOUD], []], rows, TASKS["aste"])
    assert (result.correct, result.predicted, result.gold) == (1, 3, 1)
    assert result.no_opinion == Score(correct=1, predicted=2, gold=2)
    assert result.false_triplets == {"no aspect": (1, 3), "only Type II aspects": (1, 2)}


def test_a_task_without_opinions_scores_every_tuple():
    assert assess([[BARE]], [TYPE_2], TASKS["uabsa"]).as_dict() == Score(1, 1, 1).as_dict()


def test_a_comparison_says_only_what_its_interval_allows():
    def verdict(before, after):
        return str(compare(before, after, [TYPE_1] * len(before), TASKS["aste"])).split(". ")[-1]

    right, silent = [[LOUD]] * 20, [[]] * 20
    assert verdict(silent, right) == "Adapting helped."
    assert verdict(right, silent) == "Adapting hurt."
    assert "cannot tell" in verdict(right[1:] + silent[:1], right)
    assert compare(right[:1], right[:1], [TYPE_1], TASKS["aste"]).gain is None
