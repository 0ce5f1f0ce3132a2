"""sentence-transformers with its ONNX and OpenVINO back ends, in a process that `benchmarks.embed` starts.

Those back ends need an older transformers than ours, so this file runs in an environment of its own, and imports
nothing from `authorship`. It reads pickled calls `(method, arguments)` of a `Peer`, and writes their pickled results.
"""

import logging
import os
import pickle
import sys
from importlib.metadata import version
from typing import Any

ONNX_INT8_FILE = "onnx/model_int8.onnx"


class Peer:
    def __init__(self) -> None:
        self.models: dict[str, Any] = {}

    def load(self, name: str, backend: str, precision: str, folder: str, tokens: int, threads: int) -> str:
        """Export the encoder in `folder`, and return what runs it. ONNX in int8 must follow ONNX in float32."""
        import onnxruntime
        import torch
        from optimum.onnxruntime import AutoQuantizationConfig
        from sentence_transformers import SentenceTransformer, export_dynamic_quantized_onnx_model

        logging.disable(logging.WARNING)  # advice to save the exports; each export to OpenVINO undoes this
        torch.set_num_threads(threads)
        onnxruntime.disable_telemetry_events()
        options: dict[str, Any]
        if backend == "openvino":
            hint = {"float32": "f32", "bfloat16": "bf16"}[precision]
            options = {"ov_config": {"INFERENCE_NUM_THREADS": threads, "INFERENCE_PRECISION_HINT": hint}}
        else:
            options = {"provider": "CPUExecutionProvider", "session_options": onnxruntime.SessionOptions()}
            options["session_options"].intra_op_num_threads = threads
        if precision == "int8":
            [exported] = (model for model in self.models.values() if model.backend == "onnx")
            # Signed weights have the faster kernel. Without VNNI it overflows unless they have only 7 bits.
            has_vnni = any(torch.cpu.get_capabilities().get(name) for name in ("avx512_vnni", "avx_vnni"))
            config = AutoQuantizationConfig.avx512(is_static=False, reduce_range=not has_vnni)
            export_dynamic_quantized_onnx_model(exported, config, folder, file_suffix="int8")
            options["file_name"] = ONNX_INT8_FILE
        self.models[name] = SentenceTransformer(folder, device="cpu", backend=backend, model_kwargs=options)
        self.models[name].max_seq_length = tokens
        runtime = (
            f"OpenVINO {version('openvino')}" if backend == "openvino" else f"ONNX Runtime {version('onnxruntime')}"
        )
        return f"sentence-transformers {version('sentence-transformers')}, {runtime}"

    def encode(self, name: str, texts: list[str], batch_size: int) -> Any:
        return self.models[name].encode(texts, batch_size=batch_size)


def main() -> None:
    calls, results, peer = os.fdopen(sys.stdin.fileno(), "rb"), os.fdopen(os.dup(sys.stdout.fileno()), "wb"), Peer()
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # the libraries print
    while calls.peek():
        method, arguments = pickle.load(calls)
        pickle.dump(getattr(peer, method)(*arguments), results)
        results.flush()


if __name__ == "__main__":
    main()
