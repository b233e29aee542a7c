import pytest
import torch

from absa_lib import AbsaError
from absa_lib.engine.hardware import Hardware
from absa_lib.engine.stages import CHECKPOINT
from absa_lib.engine.trainer import Trainer
from absa_lib.settings import Schedule

EXAMPLES = [float(number) for number in range(8)]


def make_trainer(epochs=5, batch_size=4, accumulation=1, seed=0, factors=lambda name: 1, **more):
    torch.manual_seed(0)
    model = torch.nn.Linear(1, 1)

    def loss_of(batch):
        numbers = torch.tensor(batch)[:, None]
        return (model(numbers) - 2 * numbers).square().mean()

    schedule = Schedule(epochs, 0.1, batch_size, accumulation, seed, **more)
    return Trainer(model, loss_of, schedule, Hardware("cpu", "fp32"), factors)


@pytest.fixture
def checkpoint(tmp_path):
    token = CHECKPOINT.set(tmp_path / "checkpoint.pt")
    yield CHECKPOINT.get()
    CHECKPOINT.reset(token)


def fitted_weight(**schedule):
    trainer = make_trainer(**schedule)
    trainer.fit(EXAMPLES, "test")
    return trainer.model.weight.item()


def test_it_matches_adamw_with_linear_decay_and_clipping():
    reference = make_trainer()
    optimizer = torch.optim.AdamW(reference.model.parameters(), lr=0.1, weight_decay=0)
    decay = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, total_iters=5)
    for _ in range(5):
        reference.loss_of(EXAMPLES).backward()
        torch.nn.utils.clip_grad_norm_(reference.model.parameters(), 1)
        optimizer.step()
        optimizer.zero_grad()
        decay.step()
    assert fitted_weight(batch_size=4, accumulation=2) == pytest.approx(
        reference.model.weight.item()
    )


def test_attention_never_goes_to_the_kernel_that_gives_nan_gradients():
    trainer, allowed = make_trainer(), []
    trainer.model.register_forward_hook(
        lambda *_: allowed.append(torch.backends.cuda.cudnn_sdp_enabled())
    )
    trainer.update(EXAMPLES, 0.1)
    assert allowed == [False, False]
    assert torch.backends.cuda.cudnn_sdp_enabled()  # as the user's own code had it


def test_the_seed_decides_the_result():
    assert fitted_weight(seed=1) == fitted_weight(seed=1) != fitted_weight(seed=2)


def test_the_best_of_the_last_three_epochs_is_kept_across_a_resume(checkpoint):
    scores, weights = [1, 9, "interrupt", 2], []

    def fit():
        trainer = make_trainer()

        def dev_score():
            weights.append(trainer.model.weight.item())
            if (score := scores.pop(0)) == "interrupt":
                raise KeyboardInterrupt
            return score

        trainer.fit(EXAMPLES, "test", dev_score)
        return trainer.model.weight.item()

    with pytest.raises(KeyboardInterrupt):
        fit()
    assert fit() == weights[1] != weights[2] == weights[3]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b"optimizer", bytes(9)),
    ],
)
def test_a_damaged_checkpoint_is_trained_again(checkpoint, caplog, damage):
    expected = fitted_weight()  # which leaves the checkpoint of its fourth epoch
    checkpoint.write_bytes(damage(checkpoint.read_bytes()))
    assert fitted_weight() == expected
    assert "is damaged" in caplog.text


def test_training_leaves_the_callers_random_state_alone():
    trainer, before = make_trainer(), torch.get_rng_state()
    trainer.fit(EXAMPLES, "test")
    assert torch.equal(torch.get_rng_state(), before)


def test_a_loss_that_is_not_finite_stops_before_it_reaches_the_weights():
    trainer = make_trainer()
    with pytest.raises(AbsaError, match="not finite in epoch 1"):
        trainer.fit([*EXAMPLES, float("nan")], "test")
    assert trainer.model.weight.isfinite().all()


def test_patience_stops_a_run_that_no_longer_improves():
    trainer, scores = make_trainer(epochs=9, candidates=9, patience=2), iter([1, 5, 3, 4, 9])
    trainer.fit(EXAMPLES, "test", dev_score=lambda: next(scores))
    assert [epoch.dev_score for epoch in trainer.history] == [1, 5, 3, 4]
    assert trainer.best["epoch"] == 2


def test_it_matches_adam_with_l2_a_constant_rate_clamping_and_a_rate_for_each_part():
    reference = make_trainer()
    groups = [{"params": reference.model.weight}, {"params": reference.model.bias, "lr": 0.01}]
    optimizer = torch.optim.Adam(groups, lr=0.1, weight_decay=0.5)
    for _ in range(5):
        reference.loss_of(EXAMPLES).backward()
        torch.nn.utils.clip_grad_value_(reference.model.parameters(), 5)
        optimizer.step()
        optimizer.zero_grad()
    factors = {"weight": 1, "bias": 0.1}.get
    trainer = make_trainer(batch_size=8, decays=False, clipping="elements", l2=0.5, factors=factors)
    trainer.fit(EXAMPLES, "test")
    torch.testing.assert_close(trainer.model.state_dict(), reference.model.state_dict())


def test_given_lengths_like_examples_share_a_batch_and_each_is_used_once():
    trainer, batches = make_trainer(epochs=1, batch_size=2), []
    loss_of = trainer.loss_of
    trainer.loss_of = lambda batch: batches.append(batch) or loss_of(batch)
    trainer.fit(EXAMPLES, "test", length=int)
    assert sorted(batches) == [[0, 1], [2, 3], [4, 5], [6, 7]] != batches
