"""Loading and saving a T5, and giving it the tag tokens."""

from dataclasses import dataclass
from pathlib import Path
from typing import cast

import torch
from torch import Tensor
from transformers import T5ForConditionalGeneration, T5Tokenizer

from absa_lib.bgca.linearize import Tag
from absa_lib.bgca.vocabulary import Vocabulary
from absa_lib.dropout import use_quick_dropout
from absa_lib.errors import AbsaError
from absa_lib.pretrained import check_backbone, read_weights, without_progress_bars


@dataclass(frozen=True)
class Backbone:
    """A T5 with the vocabulary that goes with it."""

    model: T5ForConditionalGeneration
    vocabulary: Vocabulary

    @staticmethod
    def load(folder: Path, device: str) -> "Backbone":
        check_backbone(folder, "t5", "t5-small, t5-base or a Flan-T5")
        model = read_weights(T5ForConditionalGeneration, folder)
        tokenizer = T5Tokenizer.from_pretrained(folder)
        is_new = tokenizer.add_tokens([tag.value for tag in Tag], special_tokens=True) > 0
        backbone = Backbone(model, Vocabulary(tokenizer))
        if is_new:
            backbone._initialise_tags()
        use_quick_dropout(model)
        torch.nn.Module.to(model, device)
        return backbone

    def save(self, folder: Path) -> None:
        with without_progress_bars():
            self.model.save_pretrained(folder)
        self.vocabulary.tokenizer.save_pretrained(folder)

    @property
    def embeddings(self) -> Tensor:
        return cast(Tensor, self.model.get_input_embeddings().weight)

    @property
    def output_embeddings(self) -> Tensor:
        """The same matrix in T5; a separate one in Flan-T5."""
        return cast(Tensor, self.model.get_output_embeddings().weight)

    def scaled(self, states: Tensor) -> Tensor:
        """Decoder states, made ready to be multiplied by the output embeddings."""
        config = self.model.config
        return states * float(config.d_model**-0.5) if config.scale_decoder_outputs else states

    @torch.no_grad()
    def _initialise_tags(self) -> None:
        """Start each tag as the first piece of its word."""
        # T5 has 28 spare rows. Resizing instead would overwrite Flan-T5's output embeddings.
        if max(self.vocabulary.tag_ids.values()) >= len(self.embeddings):
            raise AbsaError(
                f"the backbone has no {len(Tag)} spare embedding rows for the tags: "
                "use one whose embeddings were never resized"
            )
        for tag, token in self.vocabulary.tag_ids.items():
            first_piece = self.vocabulary.pieces(tag.name.lower())[0]
            for matrix in self.embeddings, self.output_embeddings:
                matrix[token] = matrix[first_piece]
