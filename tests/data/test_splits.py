import pytest

import absa_lib
from absa_lib.data.splits import train_and_dev


def shared(train, dev):
    return {s.words for s in train} & {s.words for s in dev}


def test_dev_is_held_out_unless_the_papers_splits_are_asked_for(benchmarks):
    source = absa_lib.load("service", "uabsa")
    assert not shared(*train_and_dev(source, hold_out=True))
    train, dev = train_and_dev(source, hold_out=False)
    assert (train, dev) == (source.splits["train"], source.splits["dev"])
    assert shared(train, dev)


@pytest.mark.parametrize("hold_out", [True, False])
def test_a_single_file_gives_up_a_tenth_and_its_repeats(toy_source, hold_out):
    train, dev = train_and_dev(absa_lib.load(toy_source), hold_out)
    assert (len({s.words for s in dev}), len(dev), len(train)) == (3, 12, 92)
    assert not shared(train, dev)


def test_setting_dev_aside_loses_no_instance_of_a_sentence():
    source = absa_lib.load("sample-restaurants:train", "towe")
    train, dev = train_and_dev(source, hold_out=False)
    assert len(train) + len(dev) == len(source.split("train"))
    assert not {row.words for row in train} & {row.words for row in dev}
