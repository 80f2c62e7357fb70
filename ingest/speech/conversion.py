"""Turn Whisper's published weights into CTranslate2's form, in 8 bits.

CTranslate2's own converter needs PyTorch and Transformers, which are ten times the size of everything else.
"""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from safetensors import SafetensorError, safe_open


def convert(source: Path, target: Path) -> None:
    """Raises ValueError or OSError if the source is not a Whisper model in Hugging Face's layout."""
    try:
        spec = _spec(source)
    except (SafetensorError, KeyError, TypeError) as error:
        raise ValueError(f"not a whole Whisper model: {error}") from None
    spec.validate()
    spec.optimize(quantization="int8")
    target.mkdir()
    spec.save(str(target))
    for name in ("tokenizer.json", "preprocessor_config.json"):
        shutil.copyfile(source / name, target / name)


def _spec(source: Path) -> Any:
    shape, decoding, tokenizer = (
        json.loads((source / f"{name}.json").read_bytes()) for name in ("config", "generation_config", "tokenizer")
    )
    spec = WhisperSpec(
        shape["encoder_layers"],
        shape["encoder_attention_heads"],
        shape["decoder_layers"],
        shape["decoder_attention_heads"],
    )
    with safe_open(source / "model.safetensors", "numpy") as file:
        _Weights(file).fill(spec)
    numbers = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    tokens = sorted(numbers, key=numbers.get)
    timestamps = [f"<|{0.02 * step:.2f}|>" for step in range(shape["vocab_size"] - len(tokens))]
    spec.register_vocabulary(tokens + timestamps)
    spec.config.suppress_ids = decoding["suppress_tokens"]
    spec.config.suppress_ids_begin = decoding["begin_suppress_tokens"]
    spec.config.alignment_heads = decoding["alignment_heads"]
    spec.config.lang_ids = sorted(decoding.get("lang_to_id", {}).values())
    return spec


class _Weights:
    def __init__(self, file: Any) -> None:
        self._file = file

    def fill(self, spec: Any) -> None:
        for name, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
            stack.position_encodings.encodings = self._tensor(f"{name}.embed_positions.weight")
            self._norm(stack.layer_norm, f"{name}.layer_norm")
            for number, layer in enumerate(stack.layer):
                self._layer(layer, f"{name}.layers.{number}")
        self._linear(spec.encoder.conv1, "encoder.conv1")
        self._linear(spec.encoder.conv2, "encoder.conv2")
        spec.decoder.embeddings.weight = spec.decoder.projection.weight = self._tensor("decoder.embed_tokens.weight")

    def _layer(self, layer: Any, name: str) -> None:
        own = f"{name}.self_attn"
        self._norm(layer.self_attention.layer_norm, f"{own}_layer_norm")
        self._linear(layer.self_attention.linear[0], f"{own}.q_proj", f"{own}.k_proj", f"{own}.v_proj")
        self._linear(layer.self_attention.linear[1], f"{own}.out_proj")
        if name.startswith("decoder"):
            cross = f"{name}.encoder_attn"
            self._norm(layer.attention.layer_norm, f"{cross}_layer_norm")
            self._linear(layer.attention.linear[0], f"{cross}.q_proj")
            self._linear(layer.attention.linear[1], f"{cross}.k_proj", f"{cross}.v_proj")
            self._linear(layer.attention.linear[2], f"{cross}.out_proj")
        self._norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
        self._linear(layer.ffn.linear_0, f"{name}.fc1")
        self._linear(layer.ffn.linear_1, f"{name}.fc2")

    def _linear(self, spec: Any, *names: str) -> None:
        """CTranslate2 keeps the projections that share an input as one. Whisper's keys have no bias."""
        weights = [self._tensor(f"{name}.weight") for name in names]
        no_bias = np.zeros(len(weights[0]), np.float32)
        spec.weight = np.concatenate(weights)
        spec.bias = np.concatenate([no_bias if "k_proj" in name else self._tensor(f"{name}.bias") for name in names])

    def _norm(self, spec: Any, name: str) -> None:
        spec.gamma, spec.beta = self._tensor(f"{name}.weight"), self._tensor(f"{name}.bias")

    def _tensor(self, name: str) -> np.ndarray:
        return np.asarray(self._file.get_tensor(f"model.{name}"), np.float32)
