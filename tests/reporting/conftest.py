import json
import random

import pytest

SIGNS = {"+": "positive", "-": "negative", "0": "neutral", None: None}


@pytest.fixture
def write_predictions(tmp_path):
    """Each review is its text, its (aspect, opinion, sign[, confidence]) tuples, and other keys."""

    def write(reviews, name="tuples.jsonl"):
        with (tmp_path / name).open("w") as file:
            for text, tuples, *more in reviews:
                keys = "aspect", "opinion", "sentiment", "confidence"
                listed = [
                    dict(zip(keys, (a, o, SIGNS[s], *c), strict=False)) for a, o, s, *c in tuples
                ]
                print(json.dumps({"text": text, "tuples": listed, **dict(*more)}), file=file)
        return tmp_path / name

    return write


@pytest.fixture
def flights():
    """Seats get worse each year and lower the rating. Only Alto's food is cold. Ciel is small."""
    rng, reviews = random.Random(0), []
    for n in range(410):
        airline, year = "Ciel" if n >= 400 else ("Alto", "Brisa")[n % 2], 2020 + n // 2 % 4
        tuples = [("crew", "kind", "+", 0.9)] * (rng.random() < 0.5)
        if bad_seat := rng.random() < 0.15 * (year - 2019):
            tuples.append((rng.choice(["seat", "chairs"]), "hard", "-", rng.choice([0.4, 0.9])))
        if airline == "Alto" and rng.random() < 0.4:
            tuples.append(("food", "cold", "-", 0.9))
        text = " ".join(["We flew.", *(f"The {a} felt {o}." for a, o, *_ in tuples)])
        kept = {"airline": airline, "day": f"{year}-06-15", "email": "ann@example.org"}
        reviews.append((text, tuples, kept | {"stars": rng.randint(3, 5) - 2 * bad_seat}))
    return reviews


@pytest.fixture
def options(tmp_path):
    """For the flights, with themes that need no encoder."""
    themes = tmp_path / "mine.csv"
    themes.write_text("theme,aspect\nSeating,seat\nSeating,chairs\nFood,food\nCrew,crew\n")
    return {"by": "airline", "date": "day", "rating": "stars", "themes": themes, "encoder": None}
