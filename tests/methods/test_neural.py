import contextlib
import functools
import http.server
import os
import shutil
import sqlite3
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from onnx import TensorProto, helper

from lookalike import LookalikeError, describe
from lookalike.methods import get_method
from lookalike.methods.networks import dinov2
from lookalike.store import migrations
from tests.libraries import tree
from tests.support import blotches, names, run, unavailable


@pytest.fixture(scope="module")
def weights():
    try:
        return dinov2.RELEASE.file("model.safetensors")
    except LookalikeError as error:
        unavailable(str(error))


def test_the_real_model_finds_the_same_subject(weights, index, examples):
    index.update([examples / "city", examples / "flowers", examples / "harbor"], method="neural")
    found = index.search(examples / "flowers/flowers-1.jpg", method="neural", top=5)
    assert {match.path.parent.name for match in found} == {"flowers"}


def test_the_graph_agrees_with_transformers(weights):
    """The fixture is what transformers gave for this picture; benchmarks/torch_peer.py computes it."""
    expected = np.load(Path(__file__).with_name("dinov2_of_blotches_0.npy"))
    assert describe(blotches(0, (224, 224)), "neural") @ expected > 0.98


def test_weights_in_a_folder_give_the_same_signature(weights):
    assert np.array_equal(describe(blotches(0), f"neural:model={weights.parent}"), describe(blotches(0), "neural"))


def write_model(path, pooling):
    tensors = [
        helper.make_tensor_value_info(*one)
        for one in [("in", TensorProto.FLOAT, ["n", 3, 32, 48]), ("out", TensorProto.FLOAT, None)]
    ]
    graph = helper.make_graph([helper.make_node(pooling, ["in"], ["out"])], "own", tensors[:1], tensors[1:])
    path.write_bytes(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8).SerializeToString()
    )


def test_a_users_own_model_ranks_and_is_known_by_its_bytes(index, examples, tmp_path):
    write_model(model := tmp_path / "mean, color.onnx", "GlobalAveragePool")
    method = f"neural:model={model}"
    index.update(examples, method=method)
    assert names(index.search(examples / "harbor/harbor-1.jpg", method=method, top=1)) == ["harbor-1-small.jpg"]
    before = get_method(method).key
    write_model(model, "GlobalMaxPool")
    assert get_method(method).key != before


@pytest.mark.parametrize(("content", "message"), [(None, "cannot read the model"), (b"text", "must be an ONNX model")])
def test_a_bad_model_is_named(tmp_path, content, message):
    if content:
        (tmp_path / "model.onnx").write_bytes(content)
    with pytest.raises(LookalikeError, match=message):
        describe(blotches(0), f"neural:model={tmp_path / 'model.onnx'}")


def test_offline_the_message_says_what_to_do(examples, tmp_path, monkeypatch):
    for name, value in {
        "HF_HUB_OFFLINE": 1,
        "HF_HOME": tmp_path,
        "HF_HUB_CACHE": tmp_path,
        "LOOKALIKE_CACHE": tmp_path,
    }.items():
        monkeypatch.setenv(name, str(value))
    done = run("search", examples / "city/city-1.jpg", examples, "--method", "neural")
    assert (done.returncode, done.err.count("\n")) == (2, 1)
    assert "neural:model=FOLDER" in done.err


def test_without_the_extra_the_message_names_it(monkeypatch, tmp_path):
    monkeypatch.setenv("LOOKALIKE_CACHE", str(tmp_path))
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(LookalikeError, match=r"pip install .*\[neural\]"):
        describe(blotches(0), "neural:size=28")


def test_no_library_keeps_or_sends_a_report_on_its_use(weights, examples, tmp_path):
    """The hub is a server of our own, which has no model."""
    requests = []

    class Hub(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append((self.path, self.headers["User-Agent"], self.headers["Authorization"]))
            self.send_error(404)

        do_HEAD = do_POST = do_GET  # noqa: N815

    (home := tmp_path / "home").mkdir()
    plain = {"PATH": os.environ["PATH"], "HOME": str(home), "LOOKALIKE_CACHE": str(tmp_path / "cache")}
    describe_with = functools.partial(run, "describe", examples / "city/city-1.jpg", "--method")
    assert (describe_with(f"neural:size=28,model={weights.parent}", env=plain).returncode, tree(home)) == (0, {})
    with http.server.HTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        describe_with(
            "neural", env=plain | {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_TOKEN": "secret"}
        )
        hub.shutdown()
    assert {(path.split("/")[-1], "agent" in agent, token) for path, agent, token in requests} == {
        ("model.safetensors", False, None)
    }


def test_the_graphs_version_is_in_the_key_and_signatures_of_format_1_keep_theirs(tmp_path, monkeypatch):
    shutil.copy(Path(__file__).parents[1] / "store/released/format-1.sqlite", catalogue := tmp_path / "old.sqlite")
    with contextlib.closing(sqlite3.connect(catalogue, isolation_level=None)) as connection:
        connection.execute(
            f"UPDATE kinds SET key = 'neural/1.1/model={dinov2.RELEASE.revision[:16]},size=224' WHERE id = 1"
        )
        migrations.migrate(connection)
        (key,) = connection.execute("SELECT key FROM kinds WHERE id = 1").fetchone()
    assert key == get_method("neural").key
    monkeypatch.setattr(dinov2, "GRAPH_VERSION", 99)
    assert key != get_method("neural").key
