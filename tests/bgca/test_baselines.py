import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from absa_lib.bgca.baselines import corrupt, parse_gas, write_gas
from absa_lib.schema import TASKS, Label


@given(length=st.integers(1, 120), seed=st.integers(0, 99))
def test_the_target_of_span_corruption_fills_its_source_in(length, seed):
    torch.manual_seed(seed)
    tokens, sentinels = [*range(10, 10 + length), 1], [-1, -2, -3, -4]
    source, target = corrupt(tokens, sentinels)
    fillings = {}
    for token in target[:-1]:
        filling = fillings.setdefault(token, []) if token < 0 else [*fillings.values()][-1]
        filling += [token] * (token > 0)
    assert [piece for token in source for piece in fillings.get(token, [token])] == tokens
    assert 1 <= sum(map(len, fillings.values())) <= 0.2 * length + 1


@pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)
def test_gas_reads_what_it_writes(task):
    opinion, sentiment = "not , bad" * task.has_opinion, "neutral" * task.has_sentiment
    labels = [Label(a, opinion or None, sentiment or None) for a in ("fan", "USB ( 3,0 )")]
    assert parse_gas(write_gas(labels, task), task) == labels
    assert parse_gas(write_gas([], task), task) == []


def test_gas_passes_over_what_is_not_a_tuple():
    text = "(fan, loud); (fan, loud, noisy); (keys, soft, positive); (lid"
    assert parse_gas(text, TASKS["aste"]) == [Label("keys", "soft", "positive")]
