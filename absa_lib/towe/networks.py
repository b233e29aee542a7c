"""Putting each of the four networks together, and saving and loading its weights."""

from dataclasses import dataclass, field
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from absa_lib.dropout import use_quick_dropout
from absa_lib.errors import AbsaError
from absa_lib.tagger_settings import check_model
from absa_lib.towe.argcn import ARGCN
from absa_lib.towe.iog import IOG, IOGBert
from absa_lib.towe.syntax import Parser, load_parser
from absa_lib.towe.vectors import Vectors, load_vectors
from absa_lib.towe.words import BertWords, VectorWords

Network = IOG | IOGBert | ARGCN  # each maps a batch of instances to logits (words, 3)
_WEIGHTS = "model.safetensors"


@dataclass(frozen=True)
class Blueprint:
    """A model's name, and what it reads beside its weights. A stage's hash takes fingerprints."""

    model: str
    fingerprints: dict[str, str]
    names: dict[str, str] = field(repr=False)
    vectors: Vectors | None = field(repr=False)
    parser: Parser | None = field(repr=False)

    @staticmethod
    def gather(model: str, vectors: str | None, parser: str | None) -> "Blueprint":
        check_model(model)
        table = load_vectors(vectors) if vectors else None
        syntax = load_parser(parser) if parser else None
        fingerprints = {k: v.fingerprint for k, v in [("vectors", table), ("parser", syntax)] if v}
        names = {k: name for k, name in [("vectors", vectors), ("parser", parser)] if name}
        return Blueprint(model, fingerprints, names, table, syntax)

    def build(self, bert: Path | None = None, is_pretrained: bool = True) -> Network:
        """A new network. A BERT model takes its BERT from the folder ``bert``."""
        network: Network
        match self.model, self.vectors, self.parser, bert:
            case "iog", Vectors() as vectors, _, _:
                network = IOG(VectorWords(vectors))
            case "iog-bert", _, _, Path() as folder:
                network = IOGBert(BertWords(folder, True, is_pretrained))
            case "argcn", Vectors() as vectors, parser, _ if parser:
                network = ARGCN(VectorWords(vectors), parser)
            case "argcn-bert", _, parser, Path() as folder if parser:
                network = ARGCN(BertWords(folder, False, is_pretrained), parser)
            case _:
                raise AbsaError(f"{self.model} lacks its vectors, its parser or its BERT")
        use_quick_dropout(network)
        return network

    def load(self, folder: Path, device: str) -> Network:
        network = self.build(folder, is_pretrained=False)
        try:
            network.load_state_dict(load_file(folder / _WEIGHTS))
        except (OSError, RuntimeError, SafetensorError) as error:
            raise AbsaError(f"{folder} has no readable weights for {self.model}") from error
        return network.to(device).eval()


def save_network(network: Network, folder: Path) -> None:
    weights = {name: w.to("cpu", copy=True) for name, w in network.state_dict().items()}
    save_file(weights, folder / _WEIGHTS)
    if isinstance(network.words, BertWords):
        network.words.bert.config.save_pretrained(folder)
        network.words.tokenizer.save_pretrained(folder)
