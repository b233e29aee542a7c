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

    def embed(tokens: Tensor) -> Tensor:
        # A dense gradient here would be 32,128 rows of zeros, which a CPU is slow to allocate.
        sparse = backbone.embeddings.is_cpu and backbone.embeddings is backbone.output_embeddings
        return functional.embedding(send(tokens), backbone.embeddings, sparse=sparse)

    memory = model.get_encoder()(
        inputs_embeds=embed(sources),
        attention_mask=send(same_segment(source_segments, source_segments)),
    ).last_hidden_state  # (rows, source length, width)
    states = model.get_decoder()(
        inputs_embeds=embed(shifted),
        attention_mask=send(same_segment(target_segments, target_segments).tril()),
        encoder_hidden_states=memory,
        encoder_attention_mask=send(same_segment(target_segments, source_segments)),
        use_cache=False,
    ).last_hidden_state  # (rows, target length, width)

    real = send(target_segments.flatten().nonzero().flatten())
    states = backbone.scaled(states.flatten(0, 1)[real])  # (target tokens, width)
    logits = functional.linear(states, backbone.output_embeddings)  # (target tokens, vocabulary)
    return functional.cross_entropy(logits, send(targets))
