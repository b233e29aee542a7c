"""From a review and an aspect as a user types it, to the instances that a tagger answers."""

from bisect import bisect_right

from absa_lib.lookup import find_as_typed
from absa_lib.schema import Span
from absa_lib.sentences import split_review
from absa_lib.towe.instances import Instance


def find_instances(text: str, aspect: str) -> list[Instance]:
    """One for each place where the aspect stands as whole words, in any letter case.

    >>> [(i.words[0], i.aspect) for i in find_instances("Fan on. The fan is loud.", "fan")]
    [('Fan', Span(start=0, end=1)), ('The', Span(start=1, end=2))]
    """
    review = split_review(text)
    bounds = [0, *review.breaks, len(review.offsets)]
    instances = []
    for start, end in find_as_typed(aspect, review):
        # The sentence around it, or both sentences if the splitter cut "St. Louis ribs" in two.
        first, last = bounds[bisect_right(bounds, start) - 1], bounds[bisect_right(bounds, end - 1)]
        instances.append(Instance(review.cut(Span(first, last)), Span(start - first, end - first)))
    return instances
