"""A model whose ``predict`` is given the aspects."""

from collections.abc import Iterable

from absa_lib.data.predictions import Prediction
from absa_lib.data.reviews import as_reviews
from absa_lib.model import Model
from absa_lib.schema import AbsaError


class TaggerModel(Model):
    """A :class:`~absa_lib.model.Model` for TOWE."""

    def predict(  # type: ignore[override]
        self, text: str | Iterable[str], aspects: str | Iterable[str]
    ) -> list[Prediction]:
        """Find the opinions on given aspects.

        Args:
            text: One text for all the aspects, or one for each.
            aspects: One aspect for all the texts, or one for each.

        Returns:
            One prediction for each pair of text and aspect, in order.

        Example::

            soup, tea = tagger.predict("The soup was cold, so we ordered tea.", ["soup", "tea"])
        """
        given = [review.text for review in as_reviews(aspects, what="aspect")]
        reviews = as_reviews(text) * (len(given) if isinstance(text, str) else 1)
        if isinstance(aspects, str) and not isinstance(text, str):
            given *= len(reviews)
        if len(reviews) != len(given):
            raise AbsaError(f"{len(reviews)} texts and {len(given)} aspects: give one for each")
        rows = (review._replace(aspect=a) for review, a in zip(reviews, given, strict=True))
        return list(self.stream(rows, total=len(given)))
