"""From a review and an aspect as a user types it, to the instances that a tagger answers."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate

from absa_lib.locate import occurrences
from absa_lib.schema import Sentence, Span
from absa_lib.text import split_sentences, split_words
from absa_lib.towe.instances import Instance


def find_instances(text: str, aspect: str) -> list[Instance]:
    """One for each place where the aspect stands as whole words, in any letter case.

    >>> [(i.words[0], i.aspect) for i in find_instances("Fan on. The fan is loud.", "fan")]
    [('Fan', Span(start=0, end=1)), ('The', Span(start=1, end=2))]
    """
    wanted, sentences = split_words(aspect).words, split_sentences(text)
    review = Sentence(text, tuple(word for sentence in sentences for word in sentence.offsets))
    bounds = [0, *accumulate(len(sentence.offsets) for sentence in sentences)]
    instances = []
    for start, end in occurrences(" ".join(_folded(wanted)), _folded(review.words)):
        # The sentence around it, or both sentences if the splitter cut "St. Louis ribs" in two.
        first, last = bounds[bisect_right(bounds, start) - 1], bounds[bisect_right(bounds, end - 1)]
        sentence = Sentence(text, review.offsets[first:last])
        instances.append(Instance(sentence, Span(start - first, end - first)))
    return instances


def _folded(words: Iterable[str]) -> list[str]:
    return [word.casefold().replace("’", "'") for word in words]
