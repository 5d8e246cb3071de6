import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec

import numpy as np
import pytest
from edge_models import download
from needs import need, need_llama

WINDOW = 8
CHATML = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}<|im_start|>assistant\n\n"
)


class Hub(ThreadingHTTPServer):
    """Serves `files` by the last part of the path. A number in place of bytes is an HTTP status."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), HubHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.requests = {}, []
        self.cuts = []  # how many bytes each of the next replies sends before it hangs up
        self.honours_ranges = True


class HubHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, wanted = self.server, self.headers.get("Range")
        hub.requests.append((self.path, wanted))
        body = hub.files.get(self.path.rsplit("/", 1)[-1], 404)
        if isinstance(body, int):
            self.send_error(body)
            return
        start = int(wanted.removeprefix("bytes=").rstrip("-")) if wanted and hub.honours_ranges else 0
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(body) - start))
        self.end_headers()
        self.wfile.write(body[start:][: hub.cuts.pop(0) if hub.cuts else None])

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch):
    with Hub() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(download, "_PAUSES", (0, 0))
        yield server
        server.shutdown()


@pytest.fixture
def folder(tmp_path, monkeypatch, hub):
    """An empty model folder, with the hub on loopback."""
    monkeypatch.setenv("EDGE_COPILOT_MODELS", str(tmp_path / "modèles"))
    return tmp_path / "modèles"


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """A Gemma 3 network with random weights and a token for each byte. Five of its six layers see only a window."""
    need_llama()
    need(find_spec("gguf"), "gguf")
    import gguf

    path = tmp_path_factory.mktemp("tiny") / "tiny.gguf"
    width, layers = 64, 6
    controls = ["<unk>", "<s>", "<|im_start|>", "<|im_end|>"]
    tokens = controls + [f"<0x{byte:02X}>" for byte in range(256)] + ["▁"]
    kinds = gguf.TokenType
    writer = gguf.GGUFWriter(path, "gemma3")
    writer.add_context_length(4096)
    writer.add_embedding_length(width)
    writer.add_block_count(layers)
    writer.add_feed_forward_length(width)
    writer.add_head_count(2)
    writer.add_head_count_kv(2)
    writer.add_layer_norm_rms_eps(1e-6)
    writer.add_sliding_window(WINDOW)
    writer.add_tokenizer_model("llama")
    writer.add_token_list(tokens)
    writer.add_token_scores([0.0] * len(tokens))
    writer.add_token_types([kinds.UNKNOWN] + [kinds.CONTROL] * 3 + [kinds.BYTE] * 256 + [kinds.NORMAL])
    writer.add_bos_token_id(1)
    writer.add_eos_token_id(3)
    writer.add_add_space_prefix(False)
    writer.add_chat_template(CHATML)

    random = np.random.default_rng(0)
    shapes = {"token_embd": (len(tokens), width), "output": (len(tokens), width), "output_norm": (width,)}
    for layer in range(layers):
        for names, shape in [
            ("attn_q attn_k attn_v attn_output ffn_gate ffn_up ffn_down", (width, width)),
            ("attn_norm post_attention_norm ffn_norm post_ffw_norm", (width,)),
            ("attn_q_norm attn_k_norm", (width // 2,)),
        ]:
            shapes |= {f"blk.{layer}.{name}": shape for name in names.split()}
    for name, shape in shapes.items():
        values = random.normal(0, width**-0.5, shape) if len(shape) == 2 else np.ones(shape)
        writer.add_tensor(f"{name}.weight", values.astype(np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


@pytest.fixture
def open_tiny(tiny_model, tmp_path, monkeypatch):
    """Opens runtimes on the tiny model that share one cache folder, unless given another."""
    from edge_models import resolve
    from edge_models.runtime import LlamaRuntime

    monkeypatch.setenv("EDGE_COPILOT_THREADS", "1")
    opened = []

    def open_one(cache=tmp_path / "cache", **settings):
        opened.append(LlamaRuntime(resolve(str(tiny_model)), cache, **{"context_size": 512} | settings))
        return opened[-1]

    yield open_one
    for runtime in opened:
        runtime.close()
