import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import absa_lib
from absa_lib import AbsaError
from absa_lib.bgca.baselines import corrupt, gas
from absa_lib.engine.stages import lineage
from absa_lib.schema import TASKS, Label
from absa_lib.settings import choose_settings


@pytest.fixture(scope="module")
def run(toy_source, toy_settings):
    source = absa_lib.load(toy_source)
    pipeline = Pipeline(source, choose_settings(source.task, **toy_settings))
    return pipeline.adapt(pipeline.train[:20])


@pytest.mark.parametrize(
    ("method", "added"),
    [
        ("self-training", ["self_train"]),
        ("continued", ["continue_pretraining", "train_text_to_label"]),
        ("no-sharing", ["train_label_to_text", "generate", "filter_pairs", "train_final"]),
        ("generated-all", ["train_on_generated"]),
        ("control", ["train_as_long"]),
        ("gas", ["train_gas"]),
    ],
)
def test_a_method_adds_only_its_own_stages_and_learns(run, method, added):
    of_bgca, last = {stage.key for stage in lineage(run.adapted)}, last_stage(method, run)
    assert [stage.name for stage in lineage(last) if stage.key not in of_bgca] == added
    assert extractor_of(method, run).score(run.pipeline.dev).f1 > 20


def test_the_control_gets_bgcas_updates_to_within_an_epoch(run):
    of_bgca = count_updates([run.source_only, run.writer, run.adapted])
    control = last_stage("control", run)
    assert 0 <= count_updates([control]) - of_bgca < len(read_history(control)[0]["losses"])


def test_generated_only_takes_so_many_pairs_and_no_source(run):
    assert {len(epoch["losses"]) for epoch in read_history(last_stage("generated-3", run))} == {1}
    with pytest.raises(AbsaError, match="pairs were kept"):
        last_stage("generated-21", run).run()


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
    assert gas.read(gas.write(labels, task), task) == labels
    assert gas.read(gas.write([], task), task) == []


def test_gas_passes_over_what_is_not_a_tuple():
    text = "(fan, loud); (fan, loud, noisy); (keys, soft, positive); (lid"
    assert gas.read(text, TASKS["aste"]) == [Label("keys", "soft", "positive")]
