from dataclasses import replace

import pytest
import torch
from torch.nn.functional import leaky_relu
from torch.nn.utils.rnn import pack_sequence, unpack_sequence

from absa_lib.engine.hardware import Hardware
from absa_lib.experiments.tables import TAGGERS
from absa_lib.schema import Mention, Span
from absa_lib.text import join_words
from absa_lib.towe.argcn import HEADS, RELATIONS, Edges, GraphLayer, graph
from absa_lib.towe.instances import Instance
from absa_lib.towe.layers import BiLSTM
from absa_lib.towe.resources import Arc, Resources
from absa_lib.towe.tagger import Tagger


def tagger_of(network):
    return Tagger("any", network, Resources.load(), Hardware("cpu", "fp32"))


@pytest.mark.parametrize("model", TAGGERS)
@torch.no_grad()
def test_logits_do_not_depend_on_padding_or_the_rest_of_the_batch(build, sample_instances, model):
    network, batch = build(model), sample_instances[:8]
    assert len(set(map(len, batch))) > 2
    alone = torch.cat([network([instance]) for instance in batch])
    torch.testing.assert_close(network(batch), alone, atol=1e-5, rtol=1e-4)


@pytest.mark.parametrize("model", TAGGERS)
@torch.no_grad()
def test_two_occurrences_of_one_word_are_two_questions(build, sample_instances, model):
    instance = next(i for i in sample_instances if i.words.count("the") > 1)
    first, second, *_ = (Span(n, n + 1) for n, word in enumerate(instance.words) if word == "the")
    network = build(model)
    logits = [network([replace(instance, aspect=aspect)]) for aspect in (first, second)]
    assert not torch.allclose(*logits)


@pytest.mark.parametrize("model", TAGGERS)
def test_every_weight_gets_a_gradient(build, sample_instances, model):
    network = build(model).train()
    tagger_of(network).loss(sample_instances[:4]).backward()
    assert [name for name, p in network.named_parameters() if not p.grad.any()] == []


def test_the_bilstm_equals_pytorchs_on_packed_sequences():
    ours, theirs = BiLSTM(3, 4), torch.nn.LSTM(3, 4, bidirectional=True)
    leftward = {f"{name}_reverse": w for name, w in ours.leftward.state_dict().items()}
    theirs.load_state_dict(ours.rightward.state_dict() | leftward)
    words, lengths = torch.randn(8, 3), [2, 5, 1]
    expected, _ = theirs(pack_sequence(words.split(lengths), enforce_sorted=False))
    torch.testing.assert_close(ours(words, lengths), torch.cat(unpack_sequence(expected)))


def test_the_graph_links_neighbours_and_turns_three_relations_round():
    arcs = [Arc(4, "nsubj"), Arc(0, "det"), Arc(2, "ROOT"), Arc(2, "unheard of"), Arc(0, "acomp")]
    relations = {(a, b): relation for a, b, relation in graph(arcs)}
    assert (relations[0, 1], relations[1, 0], relations[2, 3]) == ("det", "nearby", "nearby")
    assert not {(4, 0), (0, 3), (2, 2)} & relations.keys()
    assert (0, 4, "nsubj") in graph([*arcs[:4], Arc(4, "ROOT")])
    assert relations[0, 4] == "acomp"


@torch.no_grad()
def test_the_graph_layer_equals_its_equations_edge_by_edge():
    edges = graph([Arc(4, "nsubj"), Arc(0, "det"), Arc(4, "dobj"), Arc(2, "amod"), Arc(4, "ROOT")])
    layer, h = GraphLayer(6).eval(), torch.randn(5, 6)
    z = (h @ layer.project).view(5, HEADS, -1)
    w = torch.cat([layer.from_target, layer.from_source, layer.from_position.T], dim=1)

    def score(a, b):
        angles = (max(-3, min(3, a - b)) + 5) * 10000 ** (-2 * torch.arange(50) / 100)
        position = torch.cat([angles.sin(), angles.cos()]).expand(HEADS, -1)
        return leaky_relu((w * torch.cat([z[b], z[a], position], dim=1)).sum(dim=1), 0.2).exp()

    expected = h @ layer.keep + layer.bias
    for a, b, relation in edges:
        beta = score(a, b) / sum(score(a, other) for source, other, _ in edges if source == a)
        by_relation = layer.relations[RELATIONS.index(relation)] @ layer.gate_relation
        gate = leaky_relu(by_relation + layer.gate_attention * beta, 0.2)
        expected[b] += (gate[:, None] * z[a]).flatten() @ layer.combine
    torch.testing.assert_close(layer(h, Edges.join([edges], [5], h.device)), expected)


def test_argcn_trains_on_one_word_with_no_edge(build, monkeypatch):
    network = build("argcn").train()
    monkeypatch.setattr(network.parser, "parse", lambda words: [Arc(0, "ROOT")])
    assert tagger_of(network).loss([Instance(join_words(["food"]), Span(0, 1))]).isfinite()


@torch.no_grad()
def test_a_word_is_the_mean_of_its_pieces_and_never_a_special_token(build):
    words = build("iog-bert").words
    instance = Instance(join_words(["fan", "abc", "[SEP]", "\u200b"]), Span(1, 2))
    tokens, segments, owners = torch.tensor(words.encode(instance)).T
    pieces = words.tokenizer.convert_ids_to_tokens(tokens.tolist())
    assert " ".join(pieces) == "[CLS] fan # a ##b ##c # [ s ##e ##p ] [UNK] [SEP]"
    states = words.bert(tokens[None], token_type_ids=segments[None]).last_hidden_state[0]
    expected = torch.stack([states[owners == word].mean(dim=0) for word in range(4)])
    torch.testing.assert_close(words([instance]), expected)


def test_a_frozen_bert_gives_the_same_vectors_and_learns_nothing(build, sample_instances):
    words, batch = build("argcn-bert").words, sample_instances[:6]
    expected = words(batch)
    words.freeze()
    for _ in range(2):
        torch.testing.assert_close(vectors := words.train()(batch), expected)
    assert not vectors.requires_grad


def test_an_endless_sentence_is_read_around_its_aspect(build):
    tagger = tagger_of(build("iog-bert"))
    tagger.network.classify[-1].bias.data[1] = 100  # every word that is read opens an opinion
    sentence = replace(
        join_words(["antidisestablishment"] * 2000), mentions=(Mention(Span(1500, 1501)),)
    )
    (found,) = tagger.extract([sentence])
    assert [m.opinion for m in found.mentions] == [
        Span(word, word + 1) for word in range(1400, 1650)
    ]
