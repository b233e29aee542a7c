"""ARGCN, the attention-based relational graph convolutional network (Jiang et al., 2021).

Its BERT form is the same network over other word vectors.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from absa_lib.towe.bilstm import BiLSTM
from absa_lib.towe.graph_layer import UNITS, Edges, GraphLayer
from absa_lib.towe.instances import Instance, Tag, to_tags
from absa_lib.towe.syntax import Parser, graph
from absa_lib.towe.words import BertWords, VectorWords

LAYERS = 6
_ASPECT_WIDTH = 100
_SLOPE = 0.1


class ARGCN(nn.Module):
    def __init__(self, words: VectorWords | BertWords, parser: Parser) -> None:
        super().__init__()
        self.words, self.parser = words, parser
        self.aspect_tags = nn.Embedding(len(Tag), _ASPECT_WIDTH)
        self.first = GraphLayer(words.width + _ASPECT_WIDTH)
        self.layers = nn.ModuleList(GraphLayer(UNITS) for _ in range(LAYERS - 1))
        self.norms = nn.ModuleList(_WordNorm(UNITS) for _ in range(LAYERS - 1))
        self.sequence = BiLSTM(UNITS + words.width, UNITS)
        self.classify = nn.Linear(2 * UNITS, len(Tag))
        nn.init.xavier_normal_(self.aspect_tags.weight)
        nn.init.xavier_normal_(self.classify.weight)
        for name, weight in self.sequence.rightward.named_parameters():
            if name.startswith("weight"):
                nn.init.orthogonal_(weight)

    def forward(self, batch: Sequence[Instance]) -> Tensor:
        x, lengths = self.words(batch), [len(instance) for instance in batch]  # (words, width)
        edges = Edges.join([graph(self.parser.parse(i.words)) for i in batch], lengths, x.device)
        tags = [tag for i in batch for tag in to_tags([i.aspect], len(i))]
        aspect = self.aspect_tags(torch.tensor(tags, device=x.device))

        h = self.first(torch.cat([x, aspect], dim=1), edges)  # (words, units)
        for norm, layer in zip(self.norms, self.layers, strict=True):
            y = functional.leaky_relu(norm(h), _SLOPE)
            is_last = layer is self.layers[-1]
            h = functional.leaky_relu(layer(y, edges), _SLOPE) if is_last else layer(y, edges) + y
        logits: Tensor = self.classify(self.sequence(torch.cat([h, x], dim=1), lengths))
        return logits  # (words, 3)


class _WordNorm(nn.BatchNorm1d):
    """Batch normalisation that can train on a batch of one word, which has no variance."""

    def forward(self, input: Tensor) -> Tensor:
        learns = self.training and len(input) > 1
        statistics = self.running_mean, self.running_var
        return functional.batch_norm(input, *statistics, self.weight, self.bias, learns)
