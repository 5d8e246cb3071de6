"""Safetensors to GGUF without torch, for the catalog's Llama and BERT models."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from edge_models.requests import ModelError

_STORED_AS = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}


def convert(source: Path, target: Path, title: str, pre_tokenizer: str, progress: bool = True) -> None:
    """Write the model in the folder `source` as a 16-bit GGUF, holding one tensor in memory at a time."""
    config = _json(source / "config.json")
    if config["model_type"] == "bert":
        return _convert_encoder(source, target, title, config)
    if config["model_type"] != "llama" or config.get("rope_scaling"):
        raise ModelError(f"{title} cannot be converted: only the plain Llama architecture is supported.")
    weights = source / "model.safetensors"
    tensors, data_start = _index(weights)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}

    writer = gguf.GGUFWriter(target, "llama")
    try:
        writer.add_name(title)
        _describe_network(writer, config)
        _describe_tokenizer(writer, source, config, pre_tokenizer)
        for name, tensor in tensors.items():
            known = names.get_name(name, try_suffixes=(".weight", ".bias"))
            if known is None or tensor["dtype"] not in _STORED_AS:
                raise ModelError(f"{title} cannot be converted: the tensor {name} is of an unknown kind.")
            kind = _written_as(tensor["shape"])
            writer.add_tensor_info(known, tensor["shape"], kind, int(np.prod(tensor["shape"])) * kind.itemsize)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for name, tensor in tqdm(tensors.items(), "converting", unit="tensor", mininterval=1, disable=not progress):
            values = _read(weights, data_start, tensor)
            if count := heads.get(name.split(".")[-2]):
                values = _interleave(values, count)
            writer.write_tensor_data(values.astype(_written_as(values.shape)))
    finally:
        writer.close()


def _convert_encoder(source: Path, target: Path, title: str, config: dict[str, Any]) -> None:
    """A sentence encoder, whose vector is the mean of its tokens'."""
    weights = source / "model.safetensors"
    tensors, data_start = _index(weights)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.BERT, config["num_hidden_layers"])
    pieces = (source / "vocab.txt").read_text(encoding="utf-8").removesuffix("\n").split("\n")
    controls = {piece: token for token, piece in enumerate(pieces) if piece[0] == "[" and piece[-1] == "]"}
    writer = gguf.GGUFWriter(target, "bert")
    try:
        writer.add_name(title)
        _describe_sizes(writer, config)
        writer.add_layer_norm_eps(config["layer_norm_eps"])
        writer.add_causal_attention(False)
        writer.add_pooling_type(gguf.PoolingType.MEAN)
        writer.add_tokenizer_model("bert")
        writer.add_token_type_count(config["type_vocab_size"])
        # WordPiece marks the pieces that continue a word; llama.cpp marks those that begin one.
        writer.add_token_list([p if p in controls else p[2:] if p[:2] == "##" else f"\u2581{p}" for p in pieces])
        writer.add_token_types([gguf.TokenType.CONTROL if p in controls else gguf.TokenType.NORMAL for p in pieces])
        writer.add_bos_token_id(controls["[CLS]"])
        writer.add_sep_token_id(controls["[SEP]"])
        writer.add_unk_token_id(controls["[UNK]"])
        for name, tensor in tensors.items():
            if not name.startswith(("pooler.", "embeddings.position_ids")):
                kind = np.float32 if "position" in name or "token_type" in name else _written_as(tensor["shape"])
                known = names.get_name(name, try_suffixes=(".weight", ".bias"))
                writer.add_tensor(known or name, _read(weights, data_start, tensor).astype(kind))
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
    finally:
        writer.close()


def _json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def _written_as(shape: Iterable[int]) -> np.dtype[Any]:
    return np.dtype(np.float16 if len(tuple(shape)) > 1 else np.float32)


def _index(weights: Path) -> tuple[dict[str, Any], int]:
    with weights.open("rb") as file:
        length = int.from_bytes(file.read(8), "little")
        tensors = json.loads(file.read(length))
    tensors.pop("__metadata__", None)
    return tensors, 8 + length


def _read(weights: Path, data_start: int, tensor: dict[str, Any]) -> NDArray[Any]:
    offset = data_start + tensor["data_offsets"][0]
    values = np.fromfile(weights, _STORED_AS[tensor["dtype"]], int(np.prod(tensor["shape"])), offset=offset)
    if tensor["dtype"] == "BF16":  # the upper half of a float32
        values = np.left_shift(values, 16, dtype=np.uint32).view(np.float32)
    return values.reshape(tensor["shape"])


def _interleave(rows: NDArray[Any], heads: int) -> NDArray[Any]:
    """Transformers rotates the two halves of a head against each other; llama.cpp rotates neighbouring pairs."""
    return rows.reshape(heads, 2, rows.shape[0] // heads // 2, *rows.shape[1:]).swapaxes(1, 2).reshape(rows.shape)


def _describe_sizes(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])


def _describe_network(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    _describe_sizes(writer, config)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(float(config["rope_theta"]))
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])


def _describe_tokenizer(writer: gguf.GGUFWriter, source: Path, config: dict[str, Any], pre_tokenizer: str) -> None:
    tokenizer = _json(source / "tokenizer.json")
    settings = _json(source / "tokenizer_config.json")
    texts = {token: text for text, token in tokenizer["model"]["vocab"].items()}
    kinds = dict.fromkeys(texts, gguf.TokenType.NORMAL)
    for added in tokenizer["added_tokens"]:
        texts[added["id"]] = added["content"]
        kinds[added["id"]] = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
    tokens = range(config["vocab_size"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(pre_tokenizer)
    writer.add_token_list([texts.get(token, f"[PAD{token}]") for token in tokens])
    writer.add_token_types([kinds.get(token, gguf.TokenType.UNUSED) for token in tokens])
    writer.add_token_merges(
        [pair if isinstance(pair, str) else " ".join(pair) for pair in tokenizer["model"]["merges"]]
    )
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(settings.get("add_bos_token", False))
    writer.add_chat_template(settings["chat_template"])
