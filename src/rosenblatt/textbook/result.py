"""What a trace found. Rows count from 0, and numbers are exact: int if whole, else Fraction."""

from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from numbers import Integral
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal

from rosenblatt.errors import InputError
from rosenblatt.exact import Exact, for_json, ratio
from rosenblatt.language import Lang, speaking, tr
from rosenblatt.textbook.problem import Problem
from rosenblatt.textbook.rules import Vector, dot

if TYPE_CHECKING:
    from rosenblatt.separability import Separability

StopReason = Literal["converged", "loop", "cap", "size", "picks"]
Format = Literal["text", "markdown", "latex", "csv", "json", "html"]


@dataclass(frozen=True, repr=False)
class TraceState:
    """The weights at one moment of a trace.

    Attributes
    ----------
    w : list of int or Fraction
    b : int or Fraction
    alpha : list of int or Fraction, or None in the primal form
    mistakes : list of int
        The rows that these weights misclassify, counted from 0.
    loss : int or Fraction
        The sum of -y(w·x + b) over those rows.
    """

    problem: Problem = field(compare=False)
    scaled_w: Vector
    scaled_b: int
    scaled_alpha: Vector | None

    @property
    def w(self) -> list[Exact]:
        return [ratio(w_j, self.problem.w_scale) for w_j in self.scaled_w]

    @property
    def b(self) -> Exact:
        return ratio(self.scaled_b, self.problem.b_scale)

    @property
    def alpha(self) -> list[Exact] | None:
        """The dual coefficient of each row, or None in the primal form."""
        if self.scaled_alpha is None:
            return None
        return [ratio(alpha_i, self.problem.alpha_scale) for alpha_i in self.scaled_alpha]

    @property
    def mistakes(self) -> list[int]:
        """The rows that these weights misclassify."""
        pairs = zip(self.problem.y, self.scaled_scores(), strict=True)
        return [i for i, (y, score) in enumerate(pairs) if y * score <= 0]

    @property
    def loss(self) -> Exact:
        """-Σ y (w·x + b) over the misclassified rows."""
        return self.errors[1]

    @cached_property
    def errors(self) -> tuple[int, Exact]:
        """The number of mistakes, and the loss."""
        pairs = zip(self.problem.y, self.scaled_scores(), strict=True)
        wrong = [margin for y, score in pairs if (margin := y * score) <= 0]
        return len(wrong), ratio(-sum(wrong), self.problem.b_scale)

    def score(self, row: int) -> Exact:
        return ratio(dot(self.scaled_w, self.problem.X[row]) + self.scaled_b, self.problem.b_scale)

    def scaled_scores(self) -> list[int]:
        return self.problem.scores(self.scaled_w, self.scaled_b)


@dataclass(frozen=True, repr=False)
class Step(TraceState):
    """One update: the `row` that was corrected, and `w`, `b` and `alpha` after it."""

    row: int

    def __repr__(self) -> str:
        return f"Step(row={self.row}, w={self.w}, b={self.b!r})"


@dataclass(frozen=True, repr=False)
class Trace:
    """Every update of one run of `trace`. It prints as the book's table, in a notebook too.

    Attributes
    ----------
    X : list of lists
    y : list of int
        The rows, and their labels as +1 or -1.
    w, b, alpha
        The last weights, as in `TraceState`.
    steps : list of Step
        The updates, in order.
    n_updates : int
    converged : bool
        Whether the last weights get every row right.
    stop_reason : {"converged", "loop", "cap", "size", "picks"}
        "cap" is `max_updates`. "size" is the most updates that a trace of this data can hold.
        "picks" is the end of the rows that were listed in `order`.
    loop_start : int or None
        After a loop, the last state is the same as the state after this many updates.
    gram : list of lists, or None in the primal form
        The Gram matrix.
    separability : Separability or None
        After a loop or at a limit, the proof of whether more updates could help.
    """

    problem: Problem = field(compare=False)
    form: str
    order: str  # "picks" if the user listed the rows
    seed: int
    start: TraceState
    steps: list[Step]
    stop_reason: StopReason
    loop_start: int | None
    n_picks: int = 0  # the updates that the user chose before `order` took over

    @property
    def X(self) -> list[list[Exact]]:
        return [[ratio(*x.as_integer_ratio()) for x in row] for row in self.problem.rows]

    @property
    def y(self) -> list[int]:
        return list(self.problem.y)

    @property
    def converged(self) -> bool:
        return self.stop_reason == "converged"

    @property
    def n_updates(self) -> int:
        return len(self.steps)

    @cached_property
    def states(self) -> list[TraceState]:
        """The state after 0, 1, 2, … updates."""
        return [self.start, *self.steps]

    @property
    def w(self) -> list[Exact]:
        return self.states[-1].w

    @property
    def b(self) -> Exact:
        return self.states[-1].b

    @property
    def alpha(self) -> list[Exact] | None:
        return self.states[-1].alpha

    @cached_property
    def gram(self) -> list[list[Exact]] | None:
        if self.form != "dual":
            return None
        scale = self.problem.x_scale**2
        return [[ratio(product, scale) for product in row] for row in self.problem.gram]

    @cached_property
    def separability(self) -> "Separability | None":
        """After a loop or at a limit, whether more updates could help, with the proof."""
        if self.stop_reason in ("converged", "picks"):
            return None
        from rosenblatt.separability import check_separable

        problem = self.problem
        try:
            found = check_separable(problem.rows, problem.y, fit_intercept=problem.fit_intercept)
        except InputError:  # there is one class, or a number beyond the range of floats
            return None
        # Novikoff's bound is for a start at zero.
        return replace(found, mistake_bound=None) if any([*problem.w, problem.b]) else found

    def check_step(self, step: object) -> None:
        """Raise InputError unless `step` is a number of updates that this trace has made."""
        if not (isinstance(step, Integral) and 0 <= int(step) <= self.n_updates):
            raise InputError(
                tr(
                    "There is no step {step}. Choose one from 0 to {last}.",
                    step=step,
                    last=self.n_updates,
                )
            )

    def to_json(self, *, first_row: int = 0, explain: bool = False) -> dict[str, Any]:
        """Return the trace as a dict of plain numbers, each the nearest to the exact one.

        Parameters
        ----------
        first_row : int, default=0
            The number of the first row.
        explain : bool, default=False
            Whether to add the score, the mistakes and the loss of each step.
        """
        problem = self.problem
        alpha_for_json = cache(partial(for_json, denominator=problem.alpha_scale))

        def weights(state: TraceState) -> dict[str, Any]:
            found: dict[str, Any] = {
                "w": [for_json(w_j, problem.w_scale) for w_j in state.scaled_w],
                "b": for_json(state.scaled_b, problem.b_scale),
            }
            if state.scaled_alpha is not None:
                found["alpha"] = list(map(alpha_for_json, state.scaled_alpha))
            if explain:
                found["mistakes"] = state.errors[0]
                found["loss"] = for_json(*state.loss.as_integer_ratio())
            return found

        steps = [{"row": step.row + first_row, **weights(step)} for step in self.steps]
        if explain:
            for entry, before, step in zip(steps, self.states, self.steps, strict=False):
                entry["score"] = for_json(*before.score(step.row).as_integer_ratio())
        separability: dict[str, Any] | None = None
        if (found := self.separability) is not None:
            separability = {"verdict": found.verdict, "mistake_bound": found.mistake_bound}
            if witness := found.witness:
                rows = [row + first_row for row in witness.rows]
                separability["witness"] = {"rows": rows, "weights": witness.weights}
        result = {
            "converged": self.converged,
            "stop_reason": self.stop_reason,
            "loop_start": self.loop_start,
            "separability": separability,
            "n_updates": self.n_updates,
            "form": self.form,
            "fit_intercept": problem.fit_intercept,
            "classes": list(problem.classes),
            **weights(self.states[-1]),
            "steps": steps,
        }
        if self.form == "dual":
            scale = problem.x_scale**2
            result["gram"] = [[for_json(g, scale) for g in row] for row in problem.gram]
        return result

    # Presentation is a higher layer, so it is imported only when asked for.

    def render(
        self, format: Format = "text", *, lang: Lang | None = None, explain: bool = False
    ) -> str:
        """Return the whole trace as a string.

        Parameters
        ----------
        format : {"text", "markdown", "latex", "csv", "json", "html"}, default="text"
        lang : {"en", "zh"}, optional
        explain : bool, default=False
            Whether to show the arithmetic of each update.
        """
        from rosenblatt.views.trace.formats import render

        with speaking(lang):
            return render(self, format, explain=explain)

    def save(
        self, path: str | PathLike[str], *, lang: Lang | None = None, explain: bool = False
    ) -> None:
        """Write a .txt, .md, .tex, .csv, .json or .html file. The options are those of `render`."""
        from rosenblatt.views.trace.formats import save

        with speaking(lang):
            save(self, path, explain=explain)

    def __repr__(self) -> str:
        from rosenblatt.views.trace.formats import for_terminal

        return for_terminal(self)

    def _repr_html_(self) -> str:
        from rosenblatt.views.trace.formats import for_notebook

        return for_notebook(self)
