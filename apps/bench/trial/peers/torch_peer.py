"""PyTorch as a peer in the GPU trial. Its PPO has Weft's networks, and a free environment."""

from __future__ import annotations

from typing import Any, Callable

from arrays import IS_SMALL, Library, skip, time_array_work

try:
    import torch
    from torch import nn
except ImportError as failure:
    skip(f"PyTorch cannot be imported: {failure}")

DEVICE = "cuda"
STEPS = 2 if IS_SMALL else 32
ACTIONS = 3


def mlp(outputs: int) -> Any:
    layers = [
        nn.Linear(8, 64),
        nn.Tanh(),
        nn.Linear(64, 64),
        nn.Tanh(),
        nn.Linear(64, outputs),
    ]
    return nn.Sequential(*layers)


def nature_cnn() -> Any:
    layers = []
    for shape in (4, 32, 8, 4), (32, 64, 4, 2), (64, 64, 3, 1):
        layers += [nn.Conv2d(*shape), nn.ReLU()]
    head = [nn.Flatten(), nn.Linear(3136, 512), nn.ReLU(), nn.Linear(512, ACTIONS + 1)]
    return nn.Sequential(*layers, *head)


def ppo_iteration(
    networks: list[Any], environments: int, *shape: int
) -> Callable[[], None]:
    """The networks' outputs, side by side, are the logits and the value."""
    parameters = [
        one for network in networks for one in network.to(DEVICE).parameters()
    ]
    optimizer = torch.optim.Adam(parameters, lr=1e-4)
    observations = torch.rand(STEPS + 1, environments, *shape, device=DEVICE)
    rewards = torch.rand(STEPS, environments, device=DEVICE)

    def evaluate(batch: Any) -> tuple[Any, Any]:
        outputs = torch.cat([network(batch) for network in networks], 1)
        policy = torch.distributions.Categorical(
            logits=outputs[:, :-1], validate_args=False
        )
        return policy, outputs[:, -1]

    def roll_out() -> list[Any]:
        actions, log_probabilities, values = [], [], []
        for step in range(STEPS):
            policy, value = evaluate(observations[step])
            actions.append(policy.sample())
            log_probabilities.append(policy.log_prob(actions[-1]))
            values.append(value)
        values.append(evaluate(observations[STEPS])[1])
        advantages = [torch.zeros_like(values[0])]
        for step in reversed(range(STEPS)):
            error = rewards[step] + 0.95 * values[step + 1] - values[step]
            advantages.insert(0, error + 0.95 * 0.95 * advantages[0])
        columns = actions, log_probabilities, values[:-1], advantages[:-1]
        return [torch.cat(column) for column in columns]

    def iterate() -> None:
        with torch.no_grad():
            actions, log_probabilities, values, advantages = roll_out()
        samples = observations[:STEPS].flatten(0, 1)
        for _epoch in range(2):
            for batch in torch.randperm(len(samples), device=DEVICE).chunk(4):
                policy, value = evaluate(samples[batch])
                ratio = (
                    policy.log_prob(actions[batch]) - log_probabilities[batch]
                ).exp()
                advantage = advantages[batch]
                target = values[batch] + advantage
                advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
                gain = torch.minimum(
                    ratio * advantage, ratio.clamp(0.8, 1.2) * advantage
                )
                loss = 0.5 * (value - target).square() - gain - 0.02 * policy.entropy()
                optimizer.zero_grad()
                loss.mean().backward()
                nn.utils.clip_grad_norm_(parameters, 0.5)
                optimizer.step()

    return iterate


if not torch.cuda.is_available():
    skip("PyTorch finds no GPU")

torch.manual_seed(1)
torch.backends.cudnn.allow_tf32 = False  # Weft's row is in float32 too.
library = Library(
    name=f"PyTorch {torch.__version__}",
    random=lambda *shape: torch.rand(shape, device=DEVICE),
    event=lambda: torch.cuda.Event(enable_timing=True),
    milliseconds_between=lambda begin, end: begin.elapsed_time(end),
)
time_array_work(library)
library.report(
    "a PPO iteration on Pong's state",
    ppo_iteration([mlp(ACTIONS), mlp(1)], 4 if IS_SMALL else 128, 8),
)
library.report(
    "a PPO iteration of the Nature CNN",
    ppo_iteration([nature_cnn()], 4 if IS_SMALL else 64, 4, 84, 84),
)
