"""A trace as the book lays it out: the exercise, table 2.1 or 2.2, and the answer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from rosenblatt.exact import ratio, spell
from rosenblatt.language import tr, trc, trn
from rosenblatt.textbook.result import Trace, TraceState
from rosenblatt.views.counting import Progress, between, unwatched
from rosenblatt.views.document import Element, Heading, Line, Math, Tabular, sentence
from rosenblatt.views.trace import formulas
from rosenblatt.views.trace.formulas import GAP, abridged, hyperplane, number, point, vector
from rosenblatt.views.trace.working import Alpha, alphas, working

MAX_ALPHAS = 20  # with more rows, table 2.2 shows only the alpha that changed
_MAX_LISTED = 24  # with more numbers than this in X, its rows are counted, not listed
_MAX_NAMED = 20  # rows in a sentence


@dataclass
class Handout:
    """Lays out a trace. Each `max_…` limits how many are shown, and None shows all."""

    result: Trace
    max_updates: int | None = None
    max_features: int | None = None
    max_gram_rows: int | None = None

    def elements(self, explain: bool = False, progress: Progress = unwatched) -> list[Element]:
        result = self.result
        elements: list[Element] = [Heading(title(result.form)), *self.exercise()]
        if result.form == "dual":
            elements += [sentence(tr("Gram matrix, $x_i·x_j$:")), self.gram()]
        if explain:  # This is most of the work, since it scores every row after each update.
            elements += self._workings(between(0, 0.9, progress))
            progress = between(0.9, 1, progress)
        elements += [self.table(result.form, progress), *self.answer()]
        sizes = [
            (self.max_updates, result.n_updates + 1),
            (self.max_features, result.problem.n_features),
            (self.max_gram_rows, result.problem.n_rows if result.form == "dual" else 0),
        ]
        if any(limit is not None and size > limit for limit, size in sizes):
            elements.append(sentence(tr("This is shortened. Write it to a file to see all of it.")))
        return elements

    def classes(self, max_listed: float = _MAX_LISTED) -> Iterator[Line]:
        """Yield a line for each class. With over `max_listed` numbers in X, it only counts rows."""
        problem = self.result.problem
        for name, sign in (
            (tr("Positive class ({label}): "), 1),
            (tr("Negative class ({label}): "), -1),
        ):
            rows = [i for i, y in enumerate(problem.y) if y == sign]
            members = sentence(tr("{n} of {total} rows"), n=len(rows), total=problem.n_rows)
            if rows and problem.n_rows * problem.n_features <= max_listed:
                members = self._list(
                    [[Math(f"{point(i)} = {vector(problem.rows[i])}")] for i in rows]
                )
            yield [*sentence(name, label=problem.classes[sign > 0]), *members]

    def exercise(self) -> Iterator[Line]:
        problem = self.result.problem
        yield from self.classes()
        if names := feature_names(self.result):
            named: list[Line] = [
                [Math(GAP)] if j is None else [formulas.feature(j), f" = {names[j]}"]
                for j in abridged(range(len(names)), self.max_features)
            ]
            yield [tr("Features: "), *self._list(named)]
        order = {
            "first": tr("the first mistake"),
            "cyclic": tr("the next mistake, going round"),
            "random": tr("a random mistake (seed {seed})"),
            "picks": tr("the row that you picked"),
        }[self.result.order].format(seed=self.result.seed)
        n_picks, rule = self.result.n_picks, tr("Each update corrects {order}, with $η = {eta}$.")
        if n_picks:
            yield [
                trn("The first update was chosen.", "The first {n} updates were chosen.", n=n_picks)
            ]
            rule = tr("Each later update corrects {order}. All have $η = {eta}$.")
        yield sentence(rule, order=order, eta=spell(problem.rate))
        if not problem.fit_intercept:
            yield [tr("There is no bias, so the hyperplane passes through the origin.")]

    def gram(self) -> Tabular:
        problem = self.result.problem
        shown, scale = abridged(range(problem.n_rows), self.max_gram_rows), problem.x_scale**2
        names = [Math(GAP) if i is None else point(i) for i in shown]
        rows: list[list[Math]] = []
        for place, i in enumerate(shown):
            mirrored = [row[place + 1] for row in rows]
            rest = [
                Math(GAP) if i is None or j is None else number(ratio(problem.gram[i][j], scale))
                for j in shown[place:]
            ]
            rows.append([names[place], *mirrored, *rest])
        return Tabular(["", *names], rows, is_matrix=True)

    def table(self, form: str, progress: Progress = unwatched) -> Tabular:
        """Return table 2.1 or 2.2. The two forms make the same updates, so a trace has both."""
        result, has_bias = self.result, self.result.problem.fit_intercept
        rows: list[list[str]] = []
        for k, alpha in self._shown(progress):
            if k is None:
                rows.append([Math(GAP)] + [""] * (len(rows[0]) - 1))
                continue
            state = result.states[k]
            row = result.steps[k - 1].row if k else None
            bias = [number(state.b)] * has_bias
            if form == "dual":
                cells = [self._alpha(alpha, row), *bias]
            else:
                w, limit = state.w, self.max_features
                cells = [vector(w, limit), *bias, hyperplane(w, state.b, limit)]
            rows.append([str(k), "" if row is None else point(row), *cells])
        if result.converged:
            rows.append([str(result.n_updates + 1), trc("table heading", "none"), *rows[-1][2:]])
        symbols = ["α" if form == "dual" else "w", *["b"] * has_bias]
        symbols += [formulas.score(has_bias)] * (form != "dual")
        headings = [
            trc("table heading", "update"),
            trc("table heading", "misclassified"),
            *map(Math, symbols),
        ]
        return Tabular(headings, rows, ("><<><" if has_bias else "><<<")[: len(headings)])

    def answer(self) -> Iterator[Line]:
        """Yield how the run ended, and if it did not converge, whether it ever could."""
        yield from self.ending()
        if (found := self.result.separability) is not None:
            from rosenblatt.views.verdict import one_line

            if found.verdict == "separable" and not (found.mistake_bound or found.by_rounding):
                yield sentence(tr("The data is separable, so more updates will do."))
            else:
                yield sentence(tr("The data: {verdict}."), verdict=one_line(found))

    def ending(self) -> Iterator[Line]:
        result, limit, n = self.result, self.max_features, self.result.n_updates
        if result.form == "dual":
            yield [*sentence(tr("From $α$: ")), self._recovery]
        if result.converged:
            converged = trn(
                "Converged after {n} update: {weights}.",
                "Converged after {n} updates: {weights}.",
                n=n,
                weights=weights(result.states[-1], limit),
            )
            yield sentence(converged)
            if any(result.w):
                yield sentence(
                    tr("Separating hyperplane: ${plane} = 0$"),
                    plane=hyperplane(result.w, result.b, limit),
                )
            return
        if result.loop_start is not None:
            rows = [step.row for step in result.steps[result.loop_start :]]
            yield sentence(
                tr("Not converged: update {n} comes back to the state at update {start}."),
                n=n,
                start=result.loop_start,
            )
            yield sentence(
                tr("This loop repeats for ever: ${rows}$."),
                rows=formulas.points(rows, self.max_updates and _MAX_NAMED),
            )
        else:
            if result.stop_reason == "picks":
                yield sentence(
                    trn(
                        "Not converged: the picks end after {n} update.",
                        "Not converged: the picks end after {n} updates.",
                        n=n,
                    )
                )
            elif result.stop_reason == "cap":
                yield sentence(
                    trn(
                        "Not converged: stopped at the cap of {n} update.",
                        "Not converged: stopped at the cap of {n} updates.",
                        n=n,
                    )
                )
            else:
                yield sentence(
                    tr(
                        "Not converged: stopped at {n} updates, the most that a trace of this "
                        "data holds."
                    ),
                    n=n,
                )
            mistakes = formulas.points(result.states[-1].mistakes, _MAX_NAMED)
            yield sentence(tr("Still misclassified: ${rows}$."), rows=mistakes)

    @cached_property
    def _recovery(self) -> Math:
        result, problem = self.result, self.result.problem
        *_, alpha = alphas(result)
        terms = [(alpha[i] * problem.y[i], str(point(i))) for i in sorted(alpha)]
        formula = "Σ α_i y_i x_i"
        if any(problem.w):
            formula, terms = f"w_0 + {formula}", [(1, "w_0"), *terms]
        total = formulas.combination(terms, self.max_gram_rows)
        return Math(f"w = {formula} = {total} = {vector(result.w, self.max_features)}")

    def _workings(self, progress: Progress) -> Iterator[Element]:
        for k, alpha in self._shown(progress):
            if k is None:
                yield [Math(GAP)]
            elif k:
                yield working(self.result, k, alpha, self.max_features)

    def _shown(self, progress: Progress) -> Iterator[tuple[int | None, Alpha]]:
        """Yield each update to show with the alpha after it, and one None for those left out."""
        shown = set(abridged(range(self.result.n_updates + 1), self.max_updates))
        for k, alpha in enumerate(alphas(self.result)):
            progress(k / len(self.result.states))
            if k in shown or k - 1 in shown:
                yield k if k in shown else None, alpha

    def _alpha(self, alpha: Alpha, row: int | None) -> Math:
        n_rows = self.result.problem.n_rows
        if n_rows <= MAX_ALPHAS:
            return vector([alpha.get(i, 0) for i in range(n_rows)])
        return Math("0" if row is None else f"α_{row + 1} = {spell(alpha[row])}")

    def _list(self, items: list[Line]) -> Line:
        return [part for item in items for part in [tr(", "), *item]][1:]


def weights(state: TraceState, limit: int | None = None) -> str:
    """Write w and b between $, as a part of a message for `sentence`."""
    w = f"$w = {vector(state.w, limit)}$"
    return f"{w}{tr(', ')}$b = {spell(state.b)}$" if state.problem.fit_intercept else w


def title(form: str) -> str:
    return (
        tr("The perceptron in dual form") if form == "dual" else tr("The perceptron in primal form")
    )


def feature_names(result: Trace) -> list[str]:
    """Return the features' own names, or an empty list if they are just x1, x2, …"""
    names = list(result.problem.names)
    if formulas.are_numbered(names):
        return []
    # Without quotes, a second feature that is named x3 would look like the third row.
    return [f"'{name}'" if re.fullmatch(r"x\d+", name) else name for name in names]
