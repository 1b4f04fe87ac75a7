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
from rosenblatt.engine.kernel.passes import Passes
from rosenblatt.engine.kernel.settings import KERNELS, KernelSettings, plan
from rosenblatt.engine.kernel.sweep import RECENCY, Dual
from rosenblatt.engine.learner import Learner, PassRecord, Progress, checked
from rosenblatt.engine.matrix import Matrix
from rosenblatt.engine.rows import Array
from rosenblatt.engine.scoring import overflow
from rosenblatt.engine.sweep import ORDERS, Rule
from rosenblatt.errors import InputError

# As a share of K(x, x). A bias that moves by all of it shakes every score with each update.
AUTO_INTERCEPT_STEP = 1 / 32


class KernelLearner(Learner):
    """With `average`, it predicts with a mean of the models after each step, the later heavier.

    A change made after t of T steps is missing from the share (t / T)⁴ of that mean.
    The first examples settle gamma and all that is "auto".
    """

    name = "kernel"
    settings_type = KernelSettings
    settings: KernelSettings

    def __init__(self, settings: KernelSettings, n_classes: int, width: int, seed: int = 0) -> None:
        super().__init__(settings, n_classes, width, seed)
        self.bias, self.bias_lags = np.zeros(self.n_vectors), np.zeros(self.n_vectors)
        self.n_rows = 0  # trained on so far
        self._auto_margin = self._auto_step = 1.0
        self._kept = self._empty(Kernel(settings.kernel, 1.0, settings.degree, settings.coef0))
        self._passes: Passes | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_kept": self.expansion, "_passes": None}

    @property
    def expansion(self) -> Expansion:
        """All that is learnt but the bias."""
        if self._passes is None:
            return self._kept
        X, dual = self._passes.examples.matrix.X, self._passes.dual
        return self._kept.extended(X, self.n_rows - X.shape[0], dual.steps, dual.lags)

    @property
    def goal(self) -> Goal:
        settings = self.settings
        if not (isinstance(settings.margin, str) and settings.average):
            return super().goal
        margin = float(settings.eta0 * self._auto_margin)
        return super().goal._replace(negative_margin=margin, positive_margin=margin)

    def coefficients(self) -> tuple[Array, Array]:
        """Those that predict: of the support rows (rows, vectors), and the biases."""
        return self.expansion.coefficients(self._lag_share), self._intercept

    def run_pass(
        self, examples: Examples, most_updates: int, progress: Progress | None = None
    ) -> PassRecord:
        if self._passes is None or self._passes.examples is not examples:
            self.finish()
            self._passes = self._begin(examples)
        settings, step = self.settings, self.settings.intercept_step
        if step == "auto":
            step = self._auto_step if settings.average else 1.0
        rule = Rule(
            self.goal, float(settings.eta0), float(step * settings.fit_intercept),
            ORDERS[settings.order],
        )  # fmt: skip
        record = self._passes.run(self, rule, most_updates, progress)
        if record["mistakes"] == most_updates:  # some rows have not heard of the last updates
            self.finish()
        return record

    def finish(self) -> None:
        if (passes := self._passes) is None:
            return
        self._kept, self._passes, settings = self.expansion, None, self.settings
        if not all(np.isfinite(a).all() for a in (self._kept.lags, self.bias, self.bias_lags)):
            raise overflow()
        # More clean passes would only move the mean towards the last model, so go all the way.
        settled = settings.average and passes.count > 1 and not passes.record["mistakes"]
        if settled and not self.gets_all_right(passes.examples):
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
                "A model whose kernel is a function cannot be saved: a model file holds data only, "
                "never code. Use a named kernel or kernel='precomputed', or pickle the estimator."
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
        self._kept = Expansion.from_arrays(arrays, kernel, self.width, self.n_vectors)
        self._auto_margin, self._auto_step = checked(arrays, "auto", np.float64, 2).tolist()
        self.n_rows = checked(arrays, "n_rows", np.int64).item()
        self.bias = checked(arrays, "bias", np.float64, self.n_vectors)
        self.bias_lags = checked(arrays, "bias_lags", np.float64, self.n_vectors)
        numbers = self._kept.numbers
        most = min(self.n_rows, self.width) if kernel.function == "precomputed" else self.n_rows
        if min(gamma, int(degree)) <= 0 or ((numbers < 0) | (numbers >= most)).any():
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
        rows = np.zeros((0, 0 if kernel.function == "precomputed" else self.width))
        none = np.zeros((0, self.n_vectors))
        return Expansion(kernel, self.width, rows, np.zeros(0, np.int64), none, none)

    def _begin(self, examples: Examples) -> Passes:
        settings, matrix, counted = self.settings, examples.matrix, np.sort(examples.visits)
        device, given = find_device(settings.device), settings.kernel == "precomputed"
        if given and matrix.n_rows != matrix.width:
            raise InputError(
                "A precomputed kernel must be a square matrix, of all the training rows against "
                f"each other. X is {matrix.n_rows}x{matrix.width}."
            )
        if given or callable(settings.kernel) or not matrix.dense:
            device = CPU
        X = device.xp.asarray(matrix.X) if matrix.dense else matrix.X
        if self.n_rows:
            self._require_same_kernel()
        else:
            whole = given or len(counted) == matrix.n_rows
            self._kept = self._empty(Kernel.of(settings, X if whole else X[counted], device))
        space = self._kept.kernel.around(X, device)
        if self.n_rows:
            scores = self._kept.scores(matrix, 0.0, settings.device)
        else:
            scores = np.zeros((matrix.n_rows, self.n_vectors))
            size, weight = space.typical_size(counted), float(examples.weights()[counted].mean())
            self._auto_margin = plan(len(counted))[1] * weight * size
            self._auto_step = AUTO_INTERCEPT_STEP * size
        self.n_rows = matrix.n_rows + (0 if given else self.n_rows)
        dual = Dual(
            np.zeros(scores.shape), np.zeros(scores.shape), np.zeros(len(scores)), self.bias,
            self.bias_lags, self.generator, np.empty(self.n_vectors),
        )  # fmt: skip
        return Passes(examples, space, dual, scores, settings.cache_size * 2**20)

    def _require_same_kernel(self) -> None:
        settings, kernel = self.settings, self._kept.kernel
        free = isinstance(settings.gamma, str) or kernel.function not in ("poly", "rbf")
        gamma = kernel.gamma if free else settings.gamma
        if (settings.kernel, gamma, settings.degree, settings.coef0) != kernel:
            raise InputError(
                "kernel, gamma, degree and coef0 cannot change once training has begun. "
                "Set them back, or start afresh with fit."
            )
