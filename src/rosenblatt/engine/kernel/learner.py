"""The kernel perceptron: the dual rule, with any kernel in place of the inner product."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from rosenblatt.engine.decisions import Goal
from rosenblatt.engine.examples import Examples
from rosenblatt.engine.kernel.devices import CPU, device_or_cpu, find_device
from rosenblatt.engine.kernel.expansion import Expansion
from rosenblatt.engine.kernel.functions import Kernel
from rosenblatt.engine.kernel.settings import KERNELS, KernelSettings, plan
from rosenblatt.engine.kernel.sweep import RECENCY, Dual
from rosenblatt.engine.kernel.trainer import DualTrainer
from rosenblatt.engine.learner import Learner, PassRecord, Progress, checked
from rosenblatt.engine.matrix import Matrix
from rosenblatt.engine.rows import Array
from rosenblatt.engine.scoring import overflow
from rosenblatt.engine.sweep import ORDERS, Rule
from rosenblatt.errors import InputError
from rosenblatt.language import tr

# As a share of K(x, x). With a full step, each update would move every score too far.
AUTO_INTERCEPT_STEP = 1 / 32


class KernelLearner(Learner):
    """With `average`, it predicts with a weighted mean of the models after each step.

    Later models count more: a change made after t of T steps is missing from the share (t / T)⁴
    of the mean. The first examples decide gamma and every setting that is "auto".
    """

    name = "kernel"
    settings_type = KernelSettings
    settings: KernelSettings

    def _initialise(self) -> None:
        settings = self.settings
        self.bias, self.bias_lags = np.zeros(self.n_vectors), np.zeros(self.n_vectors)
        self.n_rows = 0  # trained on so far
        self._auto_margin = self._auto_step = 1.0
        self._kept = self._empty(Kernel(settings.kernel, 1.0, settings.degree, settings.coef0))
        self._trainer: DualTrainer | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_kept": self.expansion, "_trainer": None}

    @property
    def expansion(self) -> Expansion:
        """All that is learnt, except the bias."""
        if self._trainer is None:
            return self._kept
        X, dual = self._trainer.examples.matrix.X, self._trainer.dual
        return self._kept.extended(X, self.n_rows - X.shape[0], dual.steps, dual.lags)

    @property
    def goal(self) -> Goal:
        settings = self.settings
        if not (isinstance(settings.margin, str) and settings.average):
            return super().goal
        margin = float(settings.eta0 * self._auto_margin)
        return super().goal._replace(negative_margin=margin, positive_margin=margin)

    def coefficients(self) -> tuple[Array, Array]:
        """Return the coefficients (n_support, n_vectors) and the biases that predict."""
        return self.expansion.coefficients(self._lag_share), self._intercept

    def run_pass(
        self, examples: Examples, max_updates: int, progress: Progress | None = None
    ) -> PassRecord:
        if self._trainer is None or self._trainer.examples is not examples:
            self.finish()
            self._trainer = self._begin(examples)
        settings, step = self.settings, self.settings.intercept_step
        if step == "auto":
            step = self._auto_step if settings.average else 1.0
        rule = Rule(
            self.goal, float(settings.eta0), float(step * settings.fit_intercept),
            ORDERS[settings.order],
        )  # fmt: skip
        record = self._trainer.run(self, rule, max_updates, progress)
        if record["mistakes"] == max_updates:  # some stored scores lack the last updates
            self.finish()
        return record

    def finish(self, *, may_overflow: bool = True) -> None:
        if (trainer := self._trainer) is None:
            return
        self._kept, self._trainer, settings = self.expansion, None, self.settings
        if not all(np.isfinite(a).all() for a in (self._kept.lags, self.bias, self.bias_lags)):
            raise overflow()
        # More clean passes would only move the mean towards the last model, so take that model.
        settled = settings.average and trainer.count > 1 and not trainer.record["mistakes"]
        if settled and not self.gets_all_right(trainer.examples):
            self._kept = replace(self._kept, lags=np.zeros_like(self._kept.lags))
            self.bias_lags = np.zeros_like(self.bias_lags)
        if settings.budget and len(self._kept.numbers) > settings.budget:
            device = device_or_cpu(settings.device)
            self._kept = self._kept.reduced(settings.budget, self.generator, device)

    def hyperplanes(self) -> tuple[Array, Array] | None:
        if self._kept.kernel.function != "linear":
            return None
        return self.expansion.weights(self._lag_share), self._intercept

    def scores(self, matrix: Matrix) -> Array:
        scores = self.expansion.scores(matrix, self._lag_share, self.settings.device)
        scores += self._intercept
        if not np.isfinite(scores).all():
            raise overflow()
        return scores

    def arrays(self) -> dict[str, Array]:
        function, *numbers = self._kept.kernel
        if callable(function):
            raise InputError(
                tr(
                    "A model whose kernel is a function cannot be saved: a model file holds "
                    "data only, never code. Use a named kernel or kernel='precomputed', or "
                    "pickle the estimator."
                )
            )
        return self.expansion.arrays() | {
            "kernel": np.array([KERNELS.index(function), *numbers], float),
            "auto": np.array([self._auto_margin, self._auto_step]),
            "n_rows": np.array(self.n_rows, np.int64),
            "bias": self.bias,
            "bias_lags": self.bias_lags,
        }

    def restore(self, arrays: Mapping[str, Array]) -> None:
        place, gamma, degree, coef0 = checked(arrays, "kernel", np.float64, 4).tolist()
        kernel = Kernel(KERNELS[int(place)], gamma, int(degree), coef0)
        self._kept = Expansion.from_arrays(arrays, kernel, self.n_features, self.n_vectors)
        self._auto_margin, self._auto_step = checked(arrays, "auto", np.float64, 2).tolist()
        self.n_rows = checked(arrays, "n_rows", np.int64).item()
        self.bias = checked(arrays, "bias", np.float64, self.n_vectors)
        self.bias_lags = checked(arrays, "bias_lags", np.float64, self.n_vectors)
        numbers, precomputed = self._kept.numbers, kernel.function == "precomputed"
        limit = min(self.n_rows, self.n_features) if precomputed else self.n_rows
        if min(gamma, int(degree)) <= 0 or ((numbers < 0) | (numbers >= limit)).any():
            raise ValueError("the kernel's numbers are out of range")

    def _mix(self, mixing: Array) -> None:
        self.finish()
        steps, lags = self._kept.steps @ mixing.T, self._kept.lags @ mixing.T
        self._kept = replace(self._kept, steps=steps, lags=lags)
        self.bias, self.bias_lags = mixing @ self.bias, mixing @ self.bias_lags

    @property
    def _lag_share(self) -> float:
        return self.settings.average / max(float(self.n_steps), 1.0) ** RECENCY

    @property
    def _intercept(self) -> Array:
        return self.bias - self._lag_share * self.bias_lags

    def _empty(self, kernel: Kernel) -> Expansion:
        rows = np.zeros((0, 0 if kernel.function == "precomputed" else self.n_features))
        none = np.zeros((0, self.n_vectors))
        return Expansion(kernel, self.n_features, rows, np.zeros(0, np.int64), none, none)

    def _begin(self, examples: Examples) -> DualTrainer:
        settings, matrix, counted = self.settings, examples.matrix, np.sort(examples.visits)
        device, precomputed = find_device(settings.device), settings.kernel == "precomputed"
        if precomputed and matrix.n_rows != matrix.n_features:
            raise InputError(
                tr(
                    "A precomputed kernel must be a square matrix, of all the training rows "
                    "against each other. X is {n_rows}x{n_features}.",
                    n_rows=matrix.n_rows,
                    n_features=matrix.n_features,
                )
            )
        if precomputed or callable(settings.kernel) or not matrix.dense:
            device = CPU
        X = device.xp.asarray(matrix.X) if matrix.dense else matrix.X
        if self.n_rows:
            self._require_same_kernel()
        else:
            whole = precomputed or len(counted) == matrix.n_rows
            self._kept = self._empty(Kernel.of(settings, X if whole else X[counted], device))
        space = self._kept.kernel.around(X, device)
        if self.n_rows:
            scores = self._kept.scores(matrix, 0.0, settings.device)
        else:
            scores = np.zeros((matrix.n_rows, self.n_vectors))
            size, weight = space.typical_size(counted), float(examples.weights()[counted].mean())
            self._auto_margin = plan(len(counted))[1] * weight * size
            self._auto_step = AUTO_INTERCEPT_STEP * size
        self.n_rows = matrix.n_rows + (0 if precomputed else self.n_rows)
        dual = Dual(
            np.zeros(scores.shape), np.zeros(scores.shape), np.zeros(len(scores)), self.bias,
            self.bias_lags, self.generator, np.empty(self.n_vectors),
        )  # fmt: skip
        return DualTrainer(examples, space, dual, scores, settings)

    def _require_same_kernel(self) -> None:
        settings, kernel = self.settings, self._kept.kernel
        free = isinstance(settings.gamma, str) or kernel.function not in ("poly", "rbf")
        gamma = kernel.gamma if free else settings.gamma
        if (settings.kernel, gamma, settings.degree, settings.coef0) != kernel:
            raise InputError(
                tr(
                    "kernel, gamma, degree and coef0 cannot change once training has begun. "
                    "Set them back, or start afresh with fit."
                )
            )
