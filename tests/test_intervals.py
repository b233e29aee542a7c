import random

import pytest

from absa_lib.metrics import Score, paired_gain

RIGHT, WRONG = Score(1, 1, 1), Score(0, 1, 1)


def test_pairing_leaves_no_doubt_about_two_equal_runs():
    run = random.Random(0).choices([RIGHT, WRONG], k=50)
    assert paired_gain([run], [run]) == (0, 0, 0)


def test_the_interval_is_the_binomial_one():
    before, after = [RIGHT] * 200 + [WRONG] * 200, [RIGHT] * 240 + [WRONG] * 160
    half_width = 196 * (0.1 * 0.9 / 400) ** 0.5
    expected = 10, 10 - half_width, 10 + half_width
    assert paired_gain([before], [after]) == pytest.approx(expected, abs=0.4)
    assert paired_gain([before, before], [after, before], relative=True).value == pytest.approx(10)
