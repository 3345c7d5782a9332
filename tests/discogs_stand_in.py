"""A small network with Discogs-EffNet's signature, and a local server for it."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from metalcore_model.features.discogs import LABELS_FILE, NETWORK_FILE

METAL_STYLES = (
    "Atmospheric Black Metal", "Black Metal", "Death Metal", "Deathcore",
    "Depressive Black Metal", "Doom Metal", "Folk Metal", "Funeral Doom Metal",
    "Funk Metal", "Goregrind", "Gothic Metal", "Grindcore", "Heavy Metal",
    "Melodic Death Metal", "Metalcore", "Nu Metal", "Pornogrind", "Post-Metal",
    "Power Metal", "Progressive Metal", "Sludge Metal", "Speed Metal",
    "Technical Death Metal", "Thrash", "Viking Metal",
)  # fmt: skip
LOOKALIKES = (
    "Rock---Deathrock", "Rock---Hard Rock", "Rock---Hardcore", "Rock---Industrial",
    "Rock---Power Pop", "Rock---Prog Rock", "Rock---Symphonic Rock", "Rock---Glam",
    "Rock---Goth Rock", "Rock---Folk Rock", "Rock---Post Rock", "Rock---Power Violence",
    "Electronic---Doomcore", "Electronic---Industrial", "Pop---Ballad",
)  # fmt: skip
STYLES = [*(f"Rock---{style}" for style in METAL_STYLES), *LOOKALIKES]
STYLES += [f"Jazz---Style {number}" for number in range(400 - len(STYLES))]


def network(activations, *, batch="n", frames=128, sigmoid=True):
    """An ONNX file's bytes. Its styles ignore the sound, and are 0.01 unless given.

    Its embedding starts with the mean of each of the input's 96 bands.
    """
    chances = np.array([activations.get(style, 0.01) for style in STYLES])
    constants = {
        "spread": np.eye(96, 1280),
        "deaf": np.zeros((96, len(STYLES))),
        "bias": np.log(chances / (1 - chances)),
    }
    nodes = [
        helper.make_node("ReduceMean", ["patches"], ["bands"], axes=[1], keepdims=0),
        helper.make_node("MatMul", ["bands", "spread"], ["vectors"]),
        helper.make_node("Gemm", ["bands", "deaf", "bias"], ["logits"]),
        helper.make_node("Sigmoid" if sigmoid else "Identity", ["logits"], ["scores"]),
    ]

    def tensor(name, *shape):
        return helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)

    graph = helper.make_graph(
        nodes,
        "stand-in",
        [tensor("patches", batch, frames, 96)],
        [tensor("scores", batch, len(STYLES)), tensor("vectors", batch, 1280)],
        [
            numpy_helper.from_array(v.astype(np.float32), k)
            for k, v in constants.items()
        ],
    )
    opsets = [helper.make_opsetid("", 13)]
    return helper.make_model(
        graph, opset_imports=opsets, ir_version=8
    ).SerializeToString()


def files(activations, **signature):
    # The real JSON also names tensors that the ONNX file does not have.
    labels = {"classes": STYLES, "schema": {"inputs": [{"name": "serving_default"}]}}
    return {
        LABELS_FILE: json.dumps(labels).encode(),
        NETWORK_FILE: network(activations, **signature),
    }


def write(folder, contents):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in contents.items():
        (folder / name).write_bytes(content)
    return folder


@contextmanager
def serving(contents, fault=None):
    """Yield a loopback address and the paths requested. `fault` hits the network."""
    requested, closing = [], threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requested.append(self.path)
            name = self.path.removeprefix("/models/")
            trouble = fault if name == NETWORK_FILE else None
            if trouble == "missing":
                return self.send_error(404)
            page = trouble == "page"
            body = b"<html>Please log in</html>" if page else contents[name]
            self.send_response(200)
            if trouble not in ("unannounced", "silently truncated"):
                self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            partial = trouble in ("truncated", "silently truncated", "stalled")
            self.wfile.write(body[: len(body) // 2] if partial else body)
            return closing.wait(30 if trouble == "stalled" else 0)

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/models", requested
        finally:
            closing.set()
            server.shutdown()
