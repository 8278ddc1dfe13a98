"""Serves a small open model with llama.cpp's `llama-server`, on the loopback address."""

import json
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import gguf
import httpx
import numpy as np
from huggingface_hub import snapshot_download

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
LONGEST_REPLY = 700
"""Tokens. So small a model can repeat itself without end."""


@contextmanager
def serving(file: Path) -> Iterator[str]:
    """Yields the base URL. The model is fetched and converted to `file` unless that exists."""
    if not file.exists():
        convert(
            Path(snapshot_download(MODEL, allow_patterns=["*config.json", "tokenizer.json", "model.safetensors"])), file
        )
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = f"--host 127.0.0.1 --port {port} --ctx-size 4096 --threads 1 --n-predict {LONGEST_REPLY} --log-disable"
    with subprocess.Popen(["llama-server", "--model", file, *command.split()]) as server:
        try:
            while not _ready(port):
                if server.poll() is not None:
                    raise SystemExit("llama-server did not start.")
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def _ready(port: int) -> bool:
    with suppress(httpx.TransportError):
        return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
    return False


def convert(folder: Path, file: Path) -> None:
    """Its publisher's weights as GGUF at 8 bits. llama.cpp's own converter would need PyTorch."""
    config, tokenizer = (json.loads((folder / name).read_bytes()) for name in ("config.json", "tokenizer.json"))
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    file.parent.mkdir(parents=True, exist_ok=True)
    writer = gguf.GGUFWriter(file, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    vocabulary, special = tokenizer["model"]["vocab"], {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)
    names, quantised = (
        gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"]),
        gguf.GGMLQuantizationType.Q8_0,
    )
    for name, weights in _tensors(folder / "model.safetensors"):
        if count := heads.get(name.split(".")[-2]):  # llama.cpp pairs the rotary dimensions in another order
            weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        own_name = names.get_name(name, try_suffixes=(".weight",))
        if weights.ndim == 1:
            writer.add_tensor(own_name, weights)
        else:
            writer.add_tensor(own_name, gguf.quantize(weights, quantised), raw_dtype=quantised)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _tensors(file: Path) -> Iterator[tuple[str, np.ndarray]]:
    """They are bfloat16, which NumPy lacks: the upper half of a float32."""
    for name, tensor in gguf.utility.SafetensorsLocal(file).tensors.items():
        halves = tensor.mmap_bytes().view(np.uint16)
        yield name, (halves.astype(np.uint32) << 16).view(np.float32).reshape(tensor.shape)
