from dataclasses import replace

from absa_book import breakdowns
from absa_lib.data.formats import parse_word_line
from absa_lib.evaluation import accuracy_by_group
from absa_lib.schema import Label, Mention


def parse_line(line):
    row = parse_word_line(line)
    return replace(row.sentence, mentions=tuple(Mention(*found[:3]) for found in row.annotations))


FAN = parse_line("loud case fan####[([1, 2], [0], 'NEG')]")
BOTH = parse_line("nice keys , loud fan####[([1], [0], 'POS'), ([4], [3], 'NEG')]")
NONE = parse_line("It came today####[]")


def test_each_gold_tuple_gets_its_nearest_miss():
    guesses = [
        FAN.labels,
        [Label("case fan", "loud", "positive")],
        [Label("case fan", "case", "negative")],
        [Label("fan", "loud", "negative")],
        [],
    ]
    assert [breakdowns.fates(labels, FAN)[0][1] for labels in guesses] == list(breakdowns.FATES)


def test_a_sentence_is_right_only_as_a_whole():
    accuracy = accuracy_by_group([[], FAN.labels, BOTH.labels[:1]], [NONE, FAN, BOTH])
    assert list(accuracy.values()) == [(1, 1), (1, 1), (0, 1)]


def test_a_term_is_known_if_the_source_has_all_of_it():
    assert breakdowns.known_terms([BOTH], [FAN]) == {"aspects": (0, 2), "opinions": (1, 2)}
    recall = breakdowns.recall_by_novelty([FAN.labels, BOTH.labels[:1]], [FAN, BOTH], [FAN])
    assert recall == {"known aspect": (1, 1), "new aspect": (1, 2)}
