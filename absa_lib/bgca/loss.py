"""The paper's loss in both directions (equations 2 and 5), on a packed batch."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from absa_lib.bgca.backbone import Backbone
from absa_lib.bgca.packing import Example, lay_out, pack, same_segment


def sequence_loss(backbone: Backbone, examples: Sequence[Example]) -> Tensor:
    """The mean cross-entropy of the target tokens, over the whole vocabulary."""
    model, rows = backbone.model, pack(examples)
    start = model.config.decoder_start_token_id
    sources, source_segments = lay_out([[e.source for e in row] for row in rows])
    shifted, target_segments = lay_out([[[start, *e.target[:-1]] for e in row] for row in rows])
    targets = torch.tensor([token for row in rows for e in row for token in e.target])

    def send(tensor: Tensor) -> Tensor:
        return tensor.to(model.device)

    memory = model.get_encoder()(
        inputs_embeds=_embed(backbone.embeddings, send(sources)),
        attention_mask=send(same_segment(source_segments, source_segments)),
    ).last_hidden_state  # (rows, source length, width)
    states = model.get_decoder()(
        inputs_embeds=_embed(backbone.embeddings, send(shifted)),
        attention_mask=send(same_segment(target_segments, target_segments).tril()),
        encoder_hidden_states=memory,
        encoder_attention_mask=send(same_segment(target_segments, source_segments)),
        use_cache=False,
    ).last_hidden_state  # (rows, target length, width)

    real = send(target_segments.flatten().nonzero().flatten())
    states = backbone.scaled(states.flatten(0, 1)[real])  # (target tokens, width)
    logits = functional.linear(states, backbone.output_embeddings)  # (target tokens, vocabulary)
    return functional.cross_entropy(logits, send(targets))


def _embed(embeddings: Tensor, tokens: Tensor) -> Tensor:
    """Look tokens up, and later add their gradients straight to the rows that they came from.

    Autograd would build, and then sum, a matrix of 32,128 nearly all zero rows for each look-up.
    """

    def add_to_rows(gradient: Tensor) -> None:
        if embeddings.grad is None:
            embeddings.grad = torch.zeros_like(embeddings)
        embeddings.grad.index_add_(0, tokens.flatten(), gradient.flatten(0, 1))

    vectors = embeddings.detach()[tokens].requires_grad_()
    vectors.register_hook(add_to_rows)
    return vectors
