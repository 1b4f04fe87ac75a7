"""What a trace found. Rows count from 0, and numbers are exact: int if whole, else Fraction."""

from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal

from rosenblatt.errors import InputError
from rosenblatt.textbook.exact import Exact, for_json, ratio
from rosenblatt.textbook.problem import Problem
from rosenblatt.textbook.rules import Vector, dot

if TYPE_CHECKING:
    from rosenblatt.separability import Separability

# "cap" is max_updates; "size" is the most updates that a trace of this data holds.
StopReason = Literal["converged", "loop", "cap", "size", "picks"]


@dataclass(frozen=True, repr=False)
class State:
    """The weights at one moment, held in the problem's whole numbers."""

    problem: Problem = field(compare=False)
    whole_w: Vector
    whole_b: int
    whole_alpha: Vector | None

    @property
    def w(self) -> list[Exact]:
        return [ratio(w_j, self.problem.w_scale) for w_j in self.whole_w]

    @property
    def b(self) -> Exact:
        return ratio(self.whole_b, self.problem.b_scale)

    @property
    def alpha(self) -> list[Exact] | None:
        """None in the primal form."""
        if self.whole_alpha is None:
            return None
        return [ratio(alpha_i, self.problem.alpha_scale) for alpha_i in self.whole_alpha]

    @property
    def mistakes(self) -> list[int]:
        """The rows that these weights misclassify."""
        pairs = zip(self.problem.y, self.whole_scores(), strict=True)
        return [i for i, (y, score) in enumerate(pairs) if y * score <= 0]

    @property
    def loss(self) -> Exact:
        """-Σ y (w·x + b) over the misclassified rows."""
        return self.errors[1]

    @cached_property
    def errors(self) -> tuple[int, Exact]:
        """The number of mistakes, and the loss."""
        pairs = zip(self.problem.y, self.whole_scores(), strict=True)
        wrong = [margin for y, score in pairs if (margin := y * score) <= 0]
        return len(wrong), ratio(-sum(wrong), self.problem.b_scale)

    def score(self, row: int) -> Exact:
        return ratio(dot(self.whole_w, self.problem.X[row]) + self.whole_b, self.problem.b_scale)

    def whole_scores(self) -> list[int]:
        return self.problem.scores(self.whole_w, self.whole_b)


@dataclass(frozen=True, repr=False)
class Step(State):
    """One update: the `row` that was corrected, and `w`, `b` and `alpha` after it."""

    row: int

    def __repr__(self) -> str:
        return f"Step(row={self.row}, w={self.w}, b={self.b!r})"


@dataclass(frozen=True, repr=False)
class Trace:
    """Every update of one run. It prints as the book's table, in a notebook too."""

    problem: Problem = field(compare=False)
    form: str
    order: str  # "picks" for the user's own
    seed: int
    start: State
    steps: list[Step]
    stop_reason: StopReason
    loop_start: int | None  # in a loop, the run ends in the state it had after this many updates

    @property
    def converged(self) -> bool:
        return self.stop_reason == "converged"

    @property
    def n_updates(self) -> int:
        return len(self.steps)

    @cached_property
    def states(self) -> list[State]:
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
            found = check_separable(problem.rows, problem.y)
        except InputError:  # there is one class, or a number beyond the range of floats
            return None
        # Novikoff's bound is for a start at zero.
        return replace(found, mistake_bound=None) if any([*problem.w, problem.b]) else found

    def to_json(self, *, first_row: int = 0, explain: bool = False) -> dict[str, Any]:
        """Plain numbers, the nearest to the exact ones. Rows count from `first_row`."""
        problem = self.problem
        alpha_for_json = cache(partial(for_json, bottom=problem.alpha_scale))

        def weights(state: State) -> dict[str, Any]:
            found: dict[str, Any] = {
                "w": [for_json(w_j, problem.w_scale) for w_j in state.whole_w],
                "b": for_json(state.whole_b, problem.b_scale),
            }
            if state.whole_alpha is not None:
                found["alpha"] = list(map(alpha_for_json, state.whole_alpha))
            if explain:
                found["mistakes"] = state.errors[0]
                found["loss"] = for_json(*state.loss.as_integer_ratio())
            return found

        steps = [{"row": step.row + first_row, **weights(step)} for step in self.steps]
        if explain:
            for entry, before, step in zip(steps, self.states, self.steps, strict=False):
                entry["score"] = for_json(*before.score(step.row).as_integer_ratio())
        separability: dict[str, Any] | None = None
        if found := self.separability:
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
            "classes": list(problem.classes),
            **weights(self.states[-1]),
            "steps": steps,
        }
        if self.form == "dual":
            scale = problem.x_scale**2
            result["gram"] = [[for_json(g, scale) for g in row] for row in problem.gram]
        return result

    # Presentation is a higher layer, so it is imported only when asked for.

    def render(self, format: str = "text", *, lang: str = "en", explain: bool = False) -> str:
        """The whole trace as text, markdown, latex, csv, json or html, in English or `zh`."""
        from rosenblatt.views.trace.formats import render

        return render(self, format, lang=lang, explain=explain)

    def save(self, path: str | PathLike[str], *, lang: str = "en", explain: bool = False) -> None:
        """Write a .txt, .md, .tex, .csv, .json or .html file."""
        from rosenblatt.views.trace.formats import save

        save(self, path, lang=lang, explain=explain)

    def __repr__(self) -> str:
        from rosenblatt.views.trace.formats import for_terminal

        return for_terminal(self)

    def _repr_html_(self) -> str:
        from rosenblatt.views.trace.formats import for_notebook

        return for_notebook(self)
