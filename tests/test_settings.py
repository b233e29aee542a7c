from pathlib import Path

import numpy as np
import pytest

from absa_lib import AbsaError
from absa_lib.schema import TASKS
from absa_lib.settings import choose_settings


def test_an_override_changes_only_its_own_setting():
    settings = choose_settings(TASKS["ate"], "paper", backbone="t5-small", seed=None)
    assert (settings.backbone, settings.epochs, settings.seed) == ("t5-small", (20, 20, 15), 0)
    assert choose_settings(TASKS["ate"], epochs=2).epochs == (2, 2, 2)


@pytest.mark.parametrize(
    "wrong",
    [
        {"epochs": 0},
        {"epochs": [1, 2]},
        {"learning_rate": float("nan")},
        {"batch_size": 0},
        {"seed": -1},
        {"decoder": "beam"},
        {"epochs": 2.5},
        {"seed": "1"},
        {"rate": 1},
    ],
)
def test_wrong_settings_are_refused(wrong):
    with pytest.raises(AbsaError):
        choose_settings(TASKS["aste"], **wrong)


def test_an_unknown_profile_is_refused():
    with pytest.raises(AbsaError, match="unknown profile 'fast'"):
        choose_settings(TASKS["aste"], "fast")


@pytest.mark.parametrize("epochs", [np.int64(3), np.array([3, 3, 3]), [np.int32(3)] * 3])
def test_numpy_numbers_and_paths_are_the_same_settings_as_plain_ones(epochs):
    numpy = {"seed": np.int64(1), "batch_size": np.uint8(4), "learning_rate": np.float32(0.5)}
    given = choose_settings(TASKS["ate"], epochs=epochs, backbone=Path("t5"), **numpy)
    plain = choose_settings(
        TASKS["ate"], epochs=3, backbone="t5", seed=1, batch_size=4, learning_rate=0.5
    )
    assert repr(given) == repr(plain)
