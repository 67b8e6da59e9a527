"""Policies as ONNX models. ONNX Runtime runs them, and NumPy gives the right answers."""

from pathlib import Path

import numpy as np
import pytest
from conftest import SOURCE, command
from numpy.testing import assert_allclose, assert_array_equal
from safetensors.numpy import save_file

import weft

onnxruntime = pytest.importorskip("onnxruntime")

RANDOM = np.random.default_rng(0)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def floats(*shape):
    return RANDOM.normal(size=shape).astype(np.float32)


def pixels(*shape):
    return RANDOM.integers(0, 256, shape, np.uint8)


def layer(index, *shape, gain=1.0):
    return {
        f"policy.{index}.weight": gain * floats(*shape),
        f"policy.{index}.bias": floats(shape[0]),
    }


def linear(tensors, index, rows):
    return rows @ tensors[f"policy.{index}.weight"].T + tensors[f"policy.{index}.bias"]


def save(tensors, **metadata):
    known = {"format": "weft-policy", "version": "2"} if metadata else {}
    save_file(tensors, "policy.safetensors", {**known, **metadata} or None)


def export(path="policy.safetensors"):
    return command("export", "-p", path, "-o", "policy.onnx")


def exported(path="policy.safetensors"):
    done = export(path)
    assert done.returncode == 0, done.stderr
    return onnxruntime.InferenceSession("policy.onnx")


def signature(values):
    return [(value.name, value.type, value.shape) for value in values]


def test_an_exported_policy_balances_the_pole():
    policy = weft.ppo(environment="cartpole", target_return=400)
    weft.write("policy.onnx", policy)
    model = onnxruntime.InferenceSession("policy.onnx")
    assert signature(model.get_inputs() + model.get_outputs()) == [
        ("observation", "tensor(float)", ["batch", 4]),
        ("action", "tensor(int64)", ["batch"]),
        ("logits", "tensor(float)", ["batch", 2]),
    ]
    assert model.get_modelmeta().custom_metadata_map == policy.attributes
    game = pytest.importorskip("gymnasium").make("CartPole-v1")
    observation, _ = game.reset(seed=0)
    for _ in range(150):
        [action] = model.run(["action"], {"observation": observation[None]})
        observation, _, has_fallen, _, _ = game.step(action[0])
        assert not has_fallen


@pytest.mark.parametrize("network", ["mlp", "small-cnn", "nature-cnn"])
def test_each_network_takes_raw_pixels(network):
    policy = weft.ppo(
        environment="pong",
        observation="pixels",
        screen_size=42,
        network=network,
        environments=2,
        total_steps=64,
    )
    weft.write("policy.safetensors", policy)
    batch = pixels(5, 4, 42, 42)
    action, logits = exported().run(None, {"observation": batch})
    assert_allclose(logits, policy._forward(batch.astype(np.float64)), atol=1e-5)
    assert_array_equal(action, logits.argmax(axis=1))


def test_the_pinned_policy_of_version_1_is_exported():
    path = SOURCE / "tests/data/run/policy.safetensors"
    batch = floats(50, 4)
    [action] = exported(path).run(["action"], {"observation": batch})
    assert_array_equal(action, weft.read(path)(batch))


def test_continuous_actions_are_clipped_each_to_its_limits():
    tensors = {**layer(0, 3, 5), "log_std": floats(3)}
    save(tensors, actions="continuous 3", low="-1, -inf, 0", high="0.5, inf, 1e+00")
    batch = floats(40, 5)
    action, means = exported().run(["action", "means"], {"observation": batch})
    assert_allclose(means, linear(tensors, 0, batch), atol=1e-5)
    assert_array_equal(action, means.clip([-1, -np.inf, 0], [0.5, np.inf, 1]))


def test_a_file_without_metadata_is_an_mlp_with_tanh():
    tensors = {**layer(0, 6, 3), **layer(2, 4, 6)}
    save({name: array.astype(np.float64) for name, array in tensors.items()})
    batch = floats(7, 3)
    [logits] = exported().run(["logits"], {"observation": batch})
    right = linear(tensors, 2, np.tanh(linear(tensors, 0, batch)))
    assert_allclose(logits, right, atol=1e-5)


@pytest.mark.parametrize("actions", ["multi-discrete 3,4,2", "discrete 9"])
def test_each_part_of_an_action_is_its_best_legal_choice(actions):
    tensors = layer(0, 9, 5)
    save(tensors, actions=actions, masked="true")
    batch, mask = floats(60, 5), RANDOM.random((60, 9)) < 0.6
    action, logits = exported().run(None, {"observation": batch, "mask": mask})
    right = np.where(mask, linear(tensors, 0, batch), -np.inf)
    assert_allclose(logits, right, atol=1e-5)
    parts = [part.argmax(axis=1) for part in np.split(right, [3, 7], axis=1)]
    is_whole = actions == "discrete 9"
    assert_array_equal(action, right.argmax(axis=1) if is_whole else np.stack(parts, 1))


@pytest.mark.parametrize("has_filters", [True, False])
def test_numbers_follow_the_flattened_picture(has_filters):
    picture, numbers = pixels(4, 3, 9, 7), floats(4, 2)
    if has_filters:
        tensors, last = {**layer(0, 2, 3, 3, 3, gain=0.01), **layer(3, 3, 26)}, 3
        layers = "Conv2d(3, 2, 3, 2), ReLU(), Flatten(), Linear(26, 3)"
        windows = np.lib.stride_tricks.sliding_window_view(picture, (3, 3), (2, 3))
        filters, biases = tensors["policy.0.weight"], tensors["policy.0.bias"]
        sums = np.einsum("ncyxij,fcij->nfyx", windows[:, :, ::2, ::2], filters)
        features = np.maximum(sums + biases[:, None, None], 0)
    else:
        tensors, last, layers = layer(0, 3, 191, gain=0.01), 0, "Linear(191, 3)"
        features = picture
    save(tensors, layers=layers, observations="uint8 3x9x7 + float32 2")
    [logits] = exported().run(["logits"], {"pixels": picture, "numbers": numbers})
    rows = np.hstack([features.reshape(4, -1), numbers])
    assert_allclose(logits, linear(tensors, last, rows), atol=1e-4)


@pytest.mark.parametrize(
    ("tensors", "metadata", "cause"),
    [
        ({}, {"version": "3"}, "a later Weft"),
        ({}, {"format": "weft-checkpoint"}, "it is a checkpoint"),
        ({}, {"layers": "Linear(4, 6), GELU(), Linear(6, 2)"}, "a layer 'GELU'"),
        ({}, {"layers": "Conv2d(4, 6), ReLU(), Linear(6, 2)"}, "'layers' cannot be"),
        ({}, {"layers": "Conv2d(4, 6, 1, 1), ReLU(), Linear(6, 2)"}, "do not fit"),
        ({}, {"layers": "Linear(4, 6), Tanh()"}, "no tensor policy.1.weight"),
        ({}, {"layers": "Linear(4, 6)"}, "belongs to none of its layers"),
        ({}, {"observations": "float32 5"}, "needs float32 6x5"),
        ({}, {"observations": "int8 4"}, "'observations' cannot be"),
        ({}, {"observations": "uint8 4x-1"}, "'observations' cannot be"),
        ({}, {"actions": "multi-discrete 2,2"}, "last layer has 2 outputs"),
        ({}, {"actions": "discrete 1,1"}, "'actions' cannot be"),
        ({}, {"actions": "continuous 2", "low": "0"}, "'low' cannot be"),
        ({}, {"actions": "continuous 2", "masked": "true"}, "it has a mask"),
        ({"policy.2.bias": np.float32([0, np.nan])}, {}, "holds a NaN"),
        ({"policy.2.bias": np.int32([0, 1])}, {}, "is int32"),
    ],
)
def test_a_bad_policy_is_refused_and_replaces_nothing(tensors, metadata, cause):
    save({**layer(0, 6, 4), **layer(2, 2, 6), **tensors}, **metadata)
    Path("policy.onnx").write_text("earlier")
    done = export()
    assert done.returncode == 2 and cause in done.stderr
    assert Path("policy.onnx").read_text() == "earlier"
