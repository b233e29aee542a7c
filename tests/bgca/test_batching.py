import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from absa_lib.bgca.decoding import BATCH_TOKENS, in_batches


@pytest.mark.usefixtures("two_threads")
@given(st.lists(st.integers(1, 128), max_size=50), st.integers(1, 20))
def test_batches_keep_to_the_budget_and_results_to_the_order(random_backbone, lengths, copies):
    inputs, threads = [[0] * length for length in lengths] * copies, torch.get_num_threads()

    def decode(_, batch):
        assert len(batch) * max(len(inputs[index]) for index in batch) <= BATCH_TOKENS
        return batch

    assert in_batches(decode, random_backbone, inputs) == list(range(len(inputs)))
    assert torch.get_num_threads() == threads
