import pytest
import torch

from absa_lib.engine.hardware import QuickDropout


def test_it_drops_at_the_stated_rate_and_keeps_the_mean():
    torch.manual_seed(0)
    ones = torch.ones(1000, 1000, requires_grad=True)
    dropped = QuickDropout(0.1)(ones)
    assert (dropped == 0).float().mean().item() == pytest.approx(0.1, abs=0.001)
    assert dropped.mean().item() == pytest.approx(1, abs=0.001)
    dropped.sum().backward()
    assert torch.equal(ones.grad, dropped)


def test_masks_follow_torchs_seed_and_differ_between_calls():
    dropout, ones = QuickDropout(0.5), torch.ones(200)
    torch.manual_seed(1)
    first, second = dropout(ones), dropout(ones)
    torch.manual_seed(1)
    assert torch.equal(dropout(ones), first)
    assert not torch.equal(first, second)
    assert torch.equal(dropout.eval()(ones), ones)
