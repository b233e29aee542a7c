"""The decoding contenders. Each is timed from words in to tokens or tuples out."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import torch

from absa_lib.bgca.backbone import Backbone
from absa_lib.bgca.labels import Symbol
from absa_lib.bgca.t5 import T5
from absa_lib.engine.hardware import Hardware
from absa_lib.schema import TASKS, Sentence
from absa_lib.settings import Decoder
from benchmarks import stock
from benchmarks.race import Lap

Item = TypeVar("Item")
Inputs = Sequence[Sequence[Symbol]]


def our_extraction(
    folder: Path, hardware: Hardware, decoder: Decoder, texts: Sequence[Sentence]
) -> Lap:
    return _timed(T5(Backbone.load(folder, hardware), TASKS["aste"], decoder).extract, texts)


def our_generation(folder: Path, hardware: Hardware, prompts: Inputs) -> Lap:
    return _timed(T5(Backbone.load(folder, hardware), TASKS["aste"]).generate, prompts)


def generate(folder: Path, device: str, constrained: bool, inputs: Inputs, batch_size: int) -> Lap:
    backbone = stock.load_stock(folder, device)

    def decode(some: Inputs) -> object:
        tokens = [backbone.vocabulary.encode(symbols) for symbols in some]
        return stock.generate(backbone, tokens, batch_size, constrained)

    return _timed(decode, inputs)


def convert_for_ctranslate2(folder: Path, converted: Path) -> None:
    from ctranslate2.converters import TransformersConverter

    TransformersConverter(str(folder)).convert(str(converted), quantization="float32")


def ctranslate2(folder: Path, converted: Path, device: str, inputs: Inputs, batch_size: int) -> Lap:
    """Unconstrained, in fp32. It sorts its inputs by length and drops finished rows itself."""
    from ctranslate2 import Translator

    vocabulary = Backbone.load(folder, Hardware("cpu", "fp32")).vocabulary
    threads = torch.get_num_threads()
    lanes = 2 if device == "cpu" and threads > 1 else 1  # two batches at once, like the library
    translator = Translator(
        str(converted),
        device,
        compute_type="float32",
        inter_threads=lanes,
        intra_threads=threads // lanes,
    )

    def decode(some: Inputs) -> object:
        pieces = [vocabulary.tokenizer.convert_ids_to_tokens(vocabulary.encode(s)) for s in some]
        return translator.translate_batch(
            pieces, max_batch_size=batch_size, beam_size=1, max_decoding_length=128
        )

    return _timed(decode, inputs)


def _timed(decode: Callable[[Sequence[Item]], object], items: Sequence[Item]) -> Lap:
    decode(items[:4])  # warm up

    def lap(_: int) -> float:
        started = time.perf_counter()
        decode(items)
        return len(items) / (time.perf_counter() - started)

    return lap
