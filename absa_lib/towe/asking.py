"""From a review and an aspect as a user types it, to the instances that a tagger answers."""

from absa_lib.lookup import find_as_typed, sentence_around
from absa_lib.schema import Span
from absa_lib.sentences import split_review
from absa_lib.towe.instances import Instance


def find_instances(text: str, aspect: str) -> list[Instance]:
    """One for each place where the aspect stands as whole words, in any letter case.

    >>> [(i.words[0], i.aspect) for i in find_instances("Fan on. The fan is loud.", "fan")]
    [('Fan', Span(start=0, end=1)), ('The', Span(start=1, end=2))]
    """
    review = split_review(text)
    instances = []
    for place in find_as_typed(aspect, review):
        around = sentence_around(place, review)
        inside = Span(place.start - around.start, place.end - around.start)
        instances.append(Instance(review.cut(around), inside))
    return instances
