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
        {"profile": "fast"},
    ],
)
def test_wrong_settings_are_refused(wrong):
    with pytest.raises(AbsaError):
        choose_settings(TASKS["aste"], **wrong)
