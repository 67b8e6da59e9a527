"""Beside PyTorch. It is too large for CI; tests/install/wheel.sh installs it."""

import numpy as np
import pytest
from conftest import blend_inputs, noise, script
from gymnasium.wrappers import vector as wrappers

import weft

torch = pytest.importorskip("torch")


def test_tensors_give_tensors():
    inputs = blend_inputs("float32")
    tensors = {port: torch.from_numpy(picture) for port, picture in inputs.items()}
    tensors["target"] = tensors["target"].permute(2, 0, 1).contiguous().permute(1, 2, 0)
    assert torch.equal(
        weft.poisson(**tensors), torch.from_numpy(weft.poisson(**inputs))
    )
    image = torch.from_numpy(noise(200, 300))
    assert torch.allclose(weft.idwt(weft.dwt(image)), image)
    negated = torch.complex(image, image).conj().imag
    assert torch.allclose(weft.idwt(weft.dwt(negated)), -image)
    with pytest.raises(TypeError, match="detach"):
        weft.denoise(image.requires_grad_())


@pytest.mark.parametrize("modules", ["torch, cv2, weft", "weft, cv2, torch"])
def test_a_data_loaders_workers_denoise(modules):
    script(f"""
        import importlib, numpy as np
        from conftest import noise

        for name in {modules!r}.split(", "):  # Each uses its threads before the next is loaded.
            module = globals()[name] = importlib.import_module(name)
            if name == "weft":
                expected = [weft.denoise(noise(400, 400, seed=i), backend="omp") for i in range(4)]
                weft.ppo(environment="cartpole", total_steps=8192)
            if name == "torch":
                threads = torch.get_num_threads()
                torch.ones(500, 500) @ torch.ones(500, 500)

        class Denoised(torch.utils.data.Dataset):
            def __len__(self):
                return 4

            def __getitem__(self, i):
                return weft.denoise(noise(400, 400, seed=i), backend="omp", threads=2)

        loader = torch.utils.data.DataLoader(Denoised(), None, num_workers=2, multiprocessing_context="fork")
        assert np.array_equal(torch.stack(list(loader)), expected)
        assert torch.get_num_threads() == threads
    """)


def test_a_plain_ppo_loop_learns_cartpole():
    torch.manual_seed(0)
    statistics = wrappers.RecordEpisodeStatistics(weft.gym.make_vec("cartpole", 64))
    environments = wrappers.NumpyToTorch(statistics)

    def network(outputs):
        linear, tanh = torch.nn.Linear, torch.nn.Tanh
        return torch.nn.Sequential(
            linear(4, 64), tanh(), linear(64, 64), tanh(), linear(64, outputs)
        )

    actor, critic = network(2), network(1)
    optimiser = torch.optim.Adam([*actor.parameters(), *critic.parameters()], 2e-3)
    observations, _ = environments.reset(seed=0)
    # False in a step that only begins a new episode.
    is_live = torch.ones(64, dtype=bool)
    for _ in range(200):
        steps = []
        with torch.no_grad():
            for _ in range(32):
                choice = torch.distributions.Categorical(logits=actor(observations))
                actions = choice.sample()
                after, rewards, terminated, truncated, _ = environments.step(actions)
                values = critic(observations)[:, 0]
                errors = (
                    rewards / 20 + 0.99 * critic(after)[:, 0] * ~terminated - values
                )
                goes_on = ~(terminated | truncated)
                steps.append(
                    [
                        observations,
                        actions,
                        choice.log_prob(actions),
                        values,
                        errors,
                        goes_on,
                        is_live,
                    ]
                )
                observations, is_live = after, goes_on
            for step, later in zip(steps[-2::-1], steps[::-1]):
                step[4] += 0.99 * 0.95 * step[5] * later[4]
        *columns, _, kept = (torch.cat(column) for column in zip(*steps))
        seen, taken, log_probs, values, advantages = (
            column[kept] for column in columns
        )
        for rows in (
            rows for _ in range(4) for rows in torch.randperm(len(seen)).chunk(4)
        ):
            choice = torch.distributions.Categorical(logits=actor(seen[rows]))
            ratio = (choice.log_prob(taken[rows]) - log_probs[rows]).exp()
            scaled = (advantages[rows] - advantages.mean()) / advantages.std()
            gain = torch.minimum(ratio * scaled, ratio.clamp(0.8, 1.2) * scaled).mean()
            value_loss = (
                (critic(seen[rows])[:, 0] - values[rows] - advantages[rows])
                .square()
                .mean()
            )
            optimiser.zero_grad()
            (value_loss - gain).backward()
            optimiser.step()
        if (
            len(statistics.return_queue) == 100
            and np.mean(statistics.return_queue) >= 475
        ):
            return
    pytest.fail(f"the mean return is only {np.mean(statistics.return_queue)}")
