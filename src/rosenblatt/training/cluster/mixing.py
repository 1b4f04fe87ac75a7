"""Iterative parameter mixing: a pass over each shard from the same weights, then their mean.

R. McDonald, K. Hall and G. Mann, "Distributed training strategies for the structured perceptron",
NAACL 2010. Shards may be chained into lanes, and each lane counts by its rows. No function that
runs on a worker changes its arguments, so any of them can run again elsewhere.
"""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Any, Self

import numpy as np

from rosenblatt.engine.examples import Examples
from rosenblatt.engine.learner import Learner, PassRecord
from rosenblatt.engine.linear import AveragedLearner, PlainLearner
from rosenblatt.engine.rows import Array
from rosenblatt.engine.settings import Settings
from rosenblatt.training.rows import RowBlock


class Shard:
    """The rows of one partition, checked once and kept on a worker."""

    def __init__(self, class_weight: Array | None, block: RowBlock) -> None:
        self.class_weight = class_weight
        self.examples = Examples(
            block.X, block.codes, sample_weight=block.weights, class_weight=class_weight, n_jobs=1
        )
        self.block = block._replace(X=self.examples.matrix.X, codes=self.examples.codes)

    def __reduce__(self) -> tuple[Any, ...]:
        return Shard, (self.class_weight, self.block)  # `examples` has several views of the rows

    def __sizeof__(self) -> int:
        """Dask weighs this before it moves or spills a shard."""
        return self.block.nbytes + self.examples.visits.nbytes


@dataclass(frozen=True)
class Start:
    """What every shard is sent."""

    settings: Settings
    n_classes: int
    weights: Array
    bias: Array
    averaged: bool = False
    seed: int = 0

    @classmethod
    def predicting(cls, learner: Learner) -> Self:
        planes = learner.hyperplanes()
        assert planes is not None
        return cls(learner.settings, learner.n_classes, *planes)

    def learner(self, index: int = 0) -> PlainLearner:
        kind = AveragedLearner if self.averaged else PlainLearner
        seed = int(next_state([self.seed, index])[0])
        learner = kind(self.settings, self.n_classes, self.weights.shape[1], seed)
        learner.start_from(self.weights, self.bias)
        return learner


@dataclass(frozen=True)
class Change:
    """What a pass did to some shards, as sums over them."""

    steps: int
    mistakes: int
    loss: float
    weights: Array  # each shard's change times its steps; an unchanged weight stays exact
    bias: Array
    weight_lags: Array
    bias_lags: Array

    def __add__(self, other: Self) -> Self:
        return type(self)(*map(add, vars(self).values(), vars(other).values()))


def next_state(entropy: list[int]) -> Array:
    return np.random.SeedSequence(entropy).generate_state(1, np.uint64)


def measure(shard: Shard) -> Array:
    """The rows that count, and the values that are stored."""
    return np.array([len(shard.examples.visits), len(shard.examples.matrix.values)])


def on_rows(job: Callable[[RowBlock], Any], shard: Shard, index: int) -> Any:
    return job(RowBlock.of(shard.examples, shard.block.numbers))


Lane = tuple[PlainLearner, float]  # A learner on its way from shard to shard, and its loss so far.


def local_pass(
    start: Start, is_last: bool, shard: Shard, index: int, lane: Lane | None = None
) -> Lane | Change:
    """One pass of the ordinary engine over a shard. The last shard of a lane gives the change."""
    learner, loss = copy.deepcopy(lane) if lane else (start.learner(index), 0.0)
    examples = copy.copy(shard.examples)
    examples.visits = examples.visits.copy()  # a pass shuffles them in place
    if len(examples.visits):
        loss += learner.run_pass(examples, len(examples.visits))["loss"]
    learner.finish()
    if not is_last:
        return learner, loss
    steps = learner.n_steps
    weights, bias = PlainLearner.hyperplanes(learner)  # the last ones, with any penalty paid
    lags = learner.weight_lags
    if start.averaged and start.settings.penalty:  # then the lags belong to the unscaled weights
        lags = steps * (weights - learner.hyperplanes()[0])
    return Change(
        steps, learner.n_updates, loss, steps * (weights - start.weights),
        steps * (bias - start.bias), lags, learner.bias_lags,
    )  # fmt: skip


def count_wrong(start: Start, shard: Shard, index: int) -> int:
    """1 if the weights get a row of this shard wrong, else 0."""
    return int(not start.learner().gets_all_right(shard.examples))


def total(*parts: Any) -> Any:
    """Summed left to right, so that rounding does not depend on which came first."""
    return reduce(add, parts)


def mix(learner: PlainLearner, change: Change) -> PassRecord:
    """Move to the mean of the shards' weights.

    The average stays that of the weights after each step on each shard. The move is missing from
    all earlier passes' steps; within this pass, the shards' own lags say what is missing.
    """
    weights, bias = change.weights / change.steps, change.bias / change.steps
    learner.weights, learner.bias = learner.weights + weights, learner.bias + bias
    if isinstance(learner, AveragedLearner):
        learner.weight_lags += learner.n_steps * weights + change.weight_lags
        learner.bias_lags += learner.n_steps * bias + change.bias_lags
    learner.n_steps += change.steps
    learner.n_updates += change.mistakes
    return {"mistakes": change.mistakes, "loss": change.loss}
