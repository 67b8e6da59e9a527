"""Times two Python calls beside each other.

Every call makes new outputs, and the result of the call before is still alive meanwhile, as in
`result = f(x)` in a loop. The two sides take turns, and each time is the median of the rounds.
"""

import statistics
import time


def seconds_per_call(call, count):
    result = call()
    start = time.perf_counter()
    for _ in range(count):
        result = call()  # noqa: F841
    return (time.perf_counter() - start) / count


def compare(ours, theirs, round_seconds=0.1, rounds=7):
    calls = ours, theirs
    counts = [max(1, int(round_seconds / seconds_per_call(call, 1))) for call in calls]
    times = [list(map(seconds_per_call, calls, counts)) for _ in range(rounds)]
    return [statistics.median(own) for own in zip(*times)]


def row(work, times, target=""):
    ours, theirs = times
    print(
        f"| {work} | {ours * 1e3:.3g} | {theirs * 1e3:.3g} | {theirs / ours:.3g} | {target} |",
        flush=True,
    )
