"""Compares programs on a noisy machine.

A shared machine's speed drifts, but two adjacent runs see nearly the same speed. So the programs take turns, each
round gives one ratio, and the figure is the median of those ratios.
"""

from collections.abc import Sequence
from statistics import median

from bench.commands import Command
from bench.measure import Measurement, measure


def in_turns(commands: Sequence[Command], rounds: int) -> list[list[Measurement]]:
    """Returns each command's runs. Every other round goes backwards, so that no command gains by its position."""
    runs: list[list[Measurement]] = [[] for _ in commands]
    for number in range(rounds):
        for index in range(len(commands))[::-1 if number % 2 else 1]:
            runs[index].append(measure(commands[index]))
    return runs


def time_ratios(runs: Sequence[Measurement], others: Sequence[Measurement]) -> list[float]:
    """Each round's ratio of CPU times, from the least to the greatest."""
    return sorted(run.cpu_seconds / other.cpu_seconds for run, other in zip(runs, others, strict=True))


def time_ratio(runs: Sequence[Measurement], others: Sequence[Measurement]) -> float:
    return median(time_ratios(runs, others))


def median_seconds(runs: Sequence[Measurement]) -> float:
    return median(run.cpu_seconds for run in runs)
