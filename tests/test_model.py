import pandas as pd
import pytest

import absa_lib
from absa_lib import AbsaError


@pytest.fixture(scope="module")
def model(toy_model):
    return absa_lib.load_model(toy_model)


def test_each_text_gets_one_result_with_offsets_into_it(model):
    review = "It is a day. 😍 The food is slow."
    texts = ["The screen is great.", "", "  ", review, "The screen is great."]
    first, empty, blank, long, repeat = predictions = model.predict(texts)
    assert [(p["row"], p["text"]) for p in predictions] == list(enumerate(texts))
    assert empty["tuples"] == blank["tuples"] == []
    assert first["tuples"] == repeat["tuples"]
    (found,) = long["tuples"]
    assert found["aspect"] == {"text": "food", "start": 19, "end": 23}
    assert (found["opinion"]["text"], found["sentiment"]) == ("slow", "negative")


def test_one_string_is_one_text_and_a_non_string_is_refused(model):
    assert len(model.predict("The food is good.")) == 1
    with pytest.raises(AbsaError, match="text 1 is nan"):
        model.predict(["ok", float("nan")])


def test_a_data_frame_keeps_its_ids_and_its_missing_texts(model):
    frame = pd.DataFrame({"Key": [7, 8], "Notes": ["The food is slow.", None]})
    slow, missing = model.predict(frame, text_column="notes", id_column="key")
    assert (slow["id"], slow["tuples"][0]["aspect"]["text"]) == (7, "food")
    assert missing == {"row": 1, "id": 8, "text": "", "tuples": []}
    assert [p["text"] for p in model.predict(frame["Notes"])] == ["The food is slow.", ""]
    with pytest.raises(AbsaError, match=r"found: 'Key', 'Notes'.*text_column="):
        model.predict(frame)


def test_an_aspect_without_an_opinion_keeps_its_sentiment(model):
    (found,) = model.predict("I got the price back.")[0]["tuples"]
    assert (found["aspect"]["text"], found["opinion"], found["sentiment"]) == (
        "price",
        None,
        "negative",
    )


def test_an_adapted_model_keeps_the_unadapted_one(model, toy_source, toy_settings, tmp_path):
    absa_lib.adapt(["The food is slow."], toy_source, **toy_settings).save(tmp_path)
    absa_lib.load_model(tmp_path).save(tmp_path)
    before = absa_lib.load_model(tmp_path / "unadapted")
    assert before.predict("The food is good.") == model.predict("The food is good.")

    result = absa_lib.evaluate(tmp_path, toy_source)
    assert result.unadapted == absa_lib.evaluate(model, toy_source)
    assert result.gain.value == pytest.approx(result.f1 - result.unadapted.f1)

    (tmp_path / "unadapted" / "notes.txt").write_text("mine")
    with pytest.raises(AbsaError, match=r"notes\.txt"):
        model.save(tmp_path)


def test_a_file_without_opinions_scores_the_aspects_and_their_sentiments(model, tmp_path):
    (tmp_path / "tagged.txt").write_text("####The=O food=T-NEG is=O slow=O .=O\n")
    assert absa_lib.evaluate(model, tmp_path / "tagged.txt").f1 == 100


def test_shouted_text_is_read_and_its_terms_are_as_typed(model):
    (found,) = model.predict("The FOOD IS SLOW.")[0]["tuples"]
    assert (found["aspect"]["text"], found["opinion"]["text"]) == ("FOOD", "SLOW")
