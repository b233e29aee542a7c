import random

from absa_lib.bgca.labels import Tag
from absa_lib.bgca.method import prompt
from absa_lib.schema import TASKS, Label
from absa_lib.text import split_words


def test_only_an_empty_label_borrows_a_word():
    sentence, task, chance = split_words("we left early"), TASKS["ate"], random.Random(0)
    prompts = {tuple(prompt([], sentence, task, chance)) for _ in range(30)}
    assert prompts == {(Tag.NONE, word) for word in sentence.words}
    assert prompt([Label("we")], sentence, task, chance) == [Tag.ASPECT, "we"]


def test_a_generation_that_never_ends_is_no_sentence(random_backbone):
    assert write_sentences(random_backbone, [[Tag.ASPECT, "food"]] * 2) == [None, None]
