"""Embeds each line of its input with onnxruntime on one thread, and answers with a line."""

import sys
from pathlib import Path

import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from tokenizers import Tokenizer


def main() -> None:
    folder = Path(sys.argv[1])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    onnxruntime.disable_telemetry_events()
    session = onnxruntime.InferenceSession(folder / "onnx/model_quantized.onnx", options)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    for line in sys.stdin:
        tokens = np.array([tokenizer.encode(line).ids])
        inputs = {"input_ids": tokens, "attention_mask": np.ones_like(tokens), "token_type_ids": np.zeros_like(tokens)}
        print(session.run(None, inputs)[0][0].mean(axis=0)[0], flush=True)


if __name__ == "__main__":
    main()
