from absa_lib.data.splits import sample_sentences


def test_the_sample_is_bounded_distinct_and_spread_over_the_file_in_any_order():
    texts = [f"Thanks. Seat {n} was fine." for n in range(2000)]
    sample = sample_sentences(texts, 100)
    assert len({sentence.words for sentence in sample}) == len(sample) == 100
    assert sample == sample_sentences(reversed(texts), 100)
    assert 35 < sum(int(s.words[1]) < 1000 for s in sample if s.words[0] == "Seat") < 65


def test_an_endless_sentence_comes_in_pieces_and_bare_marks_are_passed_over():
    words = [f"w{n}" for n in range(200)]
    sample = sample_sentences([" ".join(words), "", "5 / 5 !"], 10)
    assert sorted(len(sentence.words) for sentence in sample) == [40, 80, 80]
