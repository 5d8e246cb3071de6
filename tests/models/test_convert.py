import hashlib
import json
from dataclasses import replace

import edge_models
import numpy as np
import pytest
from edge_models import catalog
from needs import need_llama

WIDTH, HEADS, WORDS = 32, 2, 8
CONFIG = {
    "model_type": "llama",
    "vocab_size": WORDS,
    "max_position_embeddings": 256,
    "hidden_size": WIDTH,
    "num_hidden_layers": 1,
    "intermediate_size": WIDTH,
    "num_attention_heads": HEADS,
    "num_key_value_heads": HEADS,
    "rms_norm_eps": 1e-5,
    "rope_theta": 10000,
    "bos_token_id": 0,
    "eos_token_id": 0,
}


def random_weights():
    matrices = [f"self_attn.{name}" for name in "qkvo"] + ["mlp.gate", "mlp.up", "mlp.down"]
    shapes = {f"layers.0.{name}_proj": (WIDTH, WIDTH) for name in matrices} | {"embed_tokens": (WORDS, WIDTH)}
    shapes |= dict.fromkeys(["norm", "layers.0.input_layernorm", "layers.0.post_attention_layernorm"], (WIDTH,))
    random = np.random.default_rng(0)
    # Multiples of 1/64 are exact in bfloat16.
    return {name: (random.integers(-32, 32, shape) / 64 + (len(shape) == 1)) for name, shape in shapes.items()}


def safetensors(weights):
    index, data = {}, b""
    for name, values in weights.items():
        raw = (values.astype("<f4").view("<u4") >> 16).astype("<u2").tobytes()
        offsets = [len(data), len(data) + len(raw)]
        index[f"model.{name}.weight"] = {"dtype": "BF16", "shape": values.shape, "data_offsets": offsets}
        data += raw
    header = json.dumps(index).encode()
    return len(header).to_bytes(8, "little") + header + data


def reference_logits(weights, tokens):
    """The Llama network as transformers lays it out, in numpy."""
    layer = {name.split(".")[-1]: values for name, values in weights.items()}
    size = WIDTH // HEADS
    angles = np.tile(np.outer(range(len(tokens)), 10000.0 ** (-np.arange(0, size, 2) / size)), 2)[:, None]

    def norm(x, name):
        return x / np.sqrt((x**2).mean(-1, keepdims=True) + 1e-5) * layer[name]

    def rotate(x):
        return x * np.cos(angles) + np.concatenate([-x[..., size // 2 :], x[..., : size // 2]], -1) * np.sin(angles)

    x = layer["embed_tokens"][list(tokens)]
    q, k, v = ((norm(x, "input_layernorm") @ layer[f"{name}_proj"].T).reshape(-1, HEADS, size) for name in "qkv")
    attention = np.exp(np.einsum("hd,thd->ht", rotate(q)[-1], rotate(k)) / size**0.5)
    x = x[-1] + layer["o_proj"] @ np.einsum("ht,thd->hd", attention / attention.sum(1, keepdims=True), v).ravel()
    gate, up = (layer[name] @ norm(x, "post_attention_layernorm") for name in ("gate_proj", "up_proj"))
    x = x + layer["down_proj"] @ (gate / (1 + np.exp(-gate)) * up)
    return layer["embed_tokens"] @ norm(x, "norm")


@pytest.fixture
def publish(hub, folder, monkeypatch):
    need_llama()
    real = catalog.entries()["smollm2-135m"]

    def publish(weights):
        tokenizer = {
            "model": {"vocab": {text: n + 1 for n, text in enumerate(["a", "b", "ab", "Ċ"])}, "merges": [["a", "b"]]},
            "added_tokens": [{"id": 0, "content": "<|im_end|>", "special": True}],
        }
        texts = {"config": CONFIG, "tokenizer": tokenizer, "tokenizer_config": {"chat_template": "{{ messages }}"}}
        hub.files = {f"{name}.json": json.dumps(value).encode() for name, value in texts.items()}
        hub.files["model.safetensors"] = safetensors(weights)
        files = [catalog.RemoteFile(name, len(b), hashlib.sha256(b).hexdigest()) for name, b in hub.files.items()]
        monkeypatch.setattr(catalog, "entries", lambda: {real.name: replace(real, files=tuple(files))})

    return publish


def test_a_converted_model_computes_what_the_original_does(publish, folder):
    from edge_models.llama import Engine, Run

    weights, tokens = random_weights(), (1, 3, 2, 4, 2, 1)
    publish(weights)
    model = edge_models.pull()
    assert [path for path in folder.rglob("*") if path.is_file()] == [model.path]
    engine = Engine(model.path, 256, gpu=False)
    try:
        assert engine.vocabulary.plain("aab") == (1, 3)
        np.testing.assert_allclose(engine.feed([Run(0, 0, tokens)])[0], reference_logits(weights, tokens), atol=0.1)
    finally:
        engine.close()


def test_a_failed_conversion_installs_nothing(publish):
    publish(random_weights() | {"mystery": np.ones(4)})
    with pytest.raises(edge_models.ModelError, match="mystery"):
        edge_models.pull()
    assert edge_models.installed() == []
