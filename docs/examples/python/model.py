"""A model's loop in Python, with its kernel in C++."""

import kernels
import tracelet


@tracelet.span("layer")
def layer(tokens: int) -> float:
    return float(kernels.attention(tokens))


for tokens in [32, 64, 32, 2048, 64]:
    with tracelet.span("forward", tokens=tokens):
        for _ in range(4):
            layer(tokens)
    tracelet.step()
