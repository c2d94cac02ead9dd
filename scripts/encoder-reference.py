#!/usr/bin/env python3
"""Remakes tests/classifiers/encoder/tiny: a small random BERT, and its transformers output."""

import json
from pathlib import Path

import torch
from safetensors.torch import save_file
from transformers import BertConfig, BertModel

FOLDER = Path(__file__).resolve().parent.parent / "tests/classifiers/encoder/tiny"
# No width is a whole number of vectors, and the lengths straddle tiles, panels and blocks.
CONFIG = {
    "model_type": "bert",
    "hidden_act": "gelu",
    "num_hidden_layers": 2,
    "hidden_size": 21,
    "num_attention_heads": 3,
    "intermediate_size": 37,
    "vocab_size": 50,
    "max_position_embeddings": 100,
    "type_vocab_size": 2,
    "layer_norm_eps": 1e-3,
}
LENGTHS = [2, 100, 1, 7, 16, 17, 45]


def rounded(vector: torch.Tensor) -> list[float]:
    return [round(value, 6) for value in vector.tolist()]


def main() -> None:
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    model = BertModel(BertConfig(**CONFIG), add_pooling_layer=False).eval()
    for name, weights in model.named_parameters():
        drawn = torch.randn_like(weights) * 0.3 + name.endswith("LayerNorm.weight")
        # Exact in float16 and bfloat16 too, so that one reference serves all three types.
        weights.copy_((drawn * 64).round() / 64)

    FOLDER.mkdir(parents=True, exist_ok=True)
    save_file(dict(model.named_parameters()), FOLDER / "model.safetensors")
    (FOLDER / "config.json").write_text(json.dumps(CONFIG, indent=2) + "\n")
    lines = []
    for length in LENGTHS:
        tokens = torch.randint(model.config.vocab_size, (1, length))
        states = model.double()(tokens).last_hidden_state[0]
        case = {
            "tokens": tokens[0].tolist(),
            "mean": rounded(states.mean(0)),
            "first_token": rounded(states[0]),
        }
        lines.append(json.dumps(case))
    (FOLDER / "reference.json").write_text("[" + ",\n ".join(lines) + "]\n")


if __name__ == "__main__":
    main()
