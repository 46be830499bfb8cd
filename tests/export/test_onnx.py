import numpy as np
import onnx
import pytest

import nntool as nn
from tests.export.cases import NAMES, assert_agrees, case

onnxruntime = pytest.importorskip("onnxruntime")


def run(path, x):
    onnx.checker.check_model(path, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    return session.run(["y"], {"x": x.T})[0].T


@pytest.mark.parametrize("name", NAMES)
def test_onnx_agrees_with_sim_or_is_refused(name, tmp_path):
    example = case(name)
    if example.dynamic or not len(example.x):
        with pytest.raises(ValueError, match=r"has (delays|no input).*genFunction"):
            nn.exportONNX(example.net, tmp_path / "model")
        assert not any(tmp_path.iterdir())
    else:
        assert_agrees(
            run(nn.exportONNX(example.net, tmp_path / "model"), example.x[:, :, 0]), example.y[:, :, 0]
        )


@pytest.mark.parametrize("name", ["fitnet", "patternnet", "unknowns", "compet", "dist", "constant_targets"])
def test_single_precision(name, tmp_path):
    example = case(name)
    y = run(
        nn.exportONNX(example.net, tmp_path / "a b.onnx", dtype=np.float32), np.float32(example.x[:, :, 0])
    )
    np.testing.assert_allclose(y, np.float32(example.y[:, :, 0]), rtol=1e-4, atol=1e-5, strict=True)


def test_other_types_and_extensions_are_refused(tmp_path):
    with pytest.raises(ValueError, match="dtype must be"):
        nn.exportONNX(case("fitnet").net, tmp_path / "model", dtype=int)
    with pytest.raises(ValueError, match=r"ends in \.onnx"):
        nn.exportONNX(case("fitnet").net, tmp_path / "model.py")
