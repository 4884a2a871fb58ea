"""Usage: tiny_llama.py FILE WIDTH LAYERS. Writes a llama with seeded weights and byte tokens."""

import sys

import gguf
import numpy as np


def write(path, width, layers):
    heads, hidden = width // 32, 4 * width
    tokens = [b"<unk>", b"<s>", b"</s>", *(b"<0x%02X>" % byte for byte in range(256))]
    kind = gguf.TokenType
    out = gguf.GGUFWriter(path, "llama")
    out.add_context_length(1024)
    out.add_embedding_length(width)
    out.add_block_count(layers)
    out.add_feed_forward_length(hidden)
    out.add_head_count(heads)
    out.add_head_count_kv(heads)
    out.add_layer_norm_rms_eps(1e-5)
    out.add_tokenizer_model("llama")
    out.add_token_list(tokens)
    out.add_token_scores([0.0] * len(tokens))
    out.add_token_types([kind.UNKNOWN, kind.CONTROL, kind.CONTROL] + [kind.BYTE] * 256)

    shapes = {"token_embd": (len(tokens), width), "output_norm": (width,),
              "output": (len(tokens), width)}
    layer = {"attn_norm": (width,), "ffn_norm": (width,), "ffn_gate": (hidden, width),
             "ffn_up": (hidden, width), "ffn_down": (width, hidden),
             **{f"attn_{name}": (width, width) for name in ("q", "k", "v", "output")}}
    shapes |= {f"blk.{n}.{name}": shape for n in range(layers) for name, shape in layer.items()}
    random = np.random.default_rng(1)
    for name, shape in shapes.items():
        weights = random.standard_normal(shape, np.float32)
        out.add_tensor(f"{name}.weight", (weights / shape[1] ** 0.5).astype(np.float16)
                       if len(shape) == 2 else 1 + weights / 10)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


if __name__ == "__main__":
    write(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
