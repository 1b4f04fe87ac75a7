"""The arithmetic of each update, as a student would write it."""

from collections.abc import Iterator

from rosenblatt.exact import Exact, ratio, spell
from rosenblatt.language import tr, trc
from rosenblatt.textbook.result import Trace, TraceState
from rosenblatt.textbook.rules import dot
from rosenblatt.views.document import Line, Math, Working, sentence
from rosenblatt.views.trace import formulas
from rosenblatt.views.trace.formulas import factor, vector, write_abridged

Alpha = dict[int, Exact]  # only the rows that have been corrected
MAX_DUAL_TERMS = 8


def alphas(result: Trace) -> Iterator[Alpha]:
    """Yield alpha after 0, 1, 2, … updates, in either form. The same dict is changed each time."""
    alpha: Alpha = {}
    rate = result.problem.rate
    yield alpha
    for step in result.steps:
        alpha[step.row] = alpha.get(step.row, 0) + rate
        yield alpha


def working(result: Trace, k: int, alpha: Alpha, limit: int | None) -> Working:
    """Write out update k, given the alpha after it. Vectors and sums show `limit` entries."""
    problem, before, after = result.problem, result.states[k - 1], result.steps[k - 1]
    row, i = after.row, after.row + 1
    x, y, rate = problem.rows[row], problem.y[row], problem.rate
    score, step = before.score(row), f"{factor(rate)}×{factor(y)}"
    scored = formulas.score(problem.fit_intercept, f"x_{i}")
    if result.form == "dual":
        earlier = alpha | {row: alpha[row] - rate}
        total = _dual_score(result, row, earlier)
        change = f"α_{i} ← α_{i} + η = {spell(earlier[row])} + {spell(rate)} = {spell(alpha[row])}"
    else:
        w = before.w
        products = write_abridged(range(len(x)), lambda j: f"{factor(w[j])}×{factor(x[j])}", limit)
        total = f"{scored} = {' + '.join(products)}"
        added = f"{step}×{vector(x, limit) if len(x) > 1 else factor(x[0])}"
        change = f"w ← w + η y_{i} x_{i} = {vector(w, limit)} + {added} = {vector(after.w, limit)}"
    descent = vector([-x_j for x_j in x] if y > 0 else x, limit)
    margin = f"y_{i}({scored}) = {factor(y)}×{factor(score)} = {spell(y * score)} ≤ 0"
    comma = tr(", ")
    title = [Math(f"x_{i} = {vector(x, limit)}"), comma, Math(f"y_{i} = {y}")]
    gradient: Line = [Math(f"∇w = -y_{i} x_{i} = {descent}")]
    bias: list[tuple[str, Line]] = []
    if problem.fit_intercept:
        total += f" + {factor(before.b)}"
        gradient += [comma, Math(f"∇b = -y_{i} = {-y}")]
        moved = f"b ← b + η y_{i} = {spell(before.b)} + {step} = {spell(after.b)}"
        bias = [(tr("bias"), [Math(moved)])]
    lines: list[tuple[str, Line]] = [
        (tr("score"), [Math(f"{total} = {spell(score)}")]),
        (trc("line of working", "test"), [Math(margin), tr(", a mistake")]),
        (tr("gradient"), gradient),
        (trc("line of working", "update"), [Math(change)]),
        *bias,
        (tr("loss"), loss(before, after)),
    ]
    return Working([*sentence(tr("Update {k}: "), k=k), *title], lines)


def loss(*states: TraceState) -> Line:
    """Write the loss in each state, and the number of mistakes in the last one."""
    wrong, total = states[-1].errors[0], states[-1].problem.n_rows
    values = " → ".join(spell(state.loss) for state in states)
    return [
        Math(f"L(w, b) = {values}" if states[-1].problem.fit_intercept else f"L(w) = {values}"),
        *sentence(tr(", with {n} of {total} rows misclassified"), n=wrong, total=total),
    ]


def _dual_score(result: Trace, row: int, alpha: Alpha) -> str:
    """Write out the score Σ alpha_j y_j x_j·x_i. The caller adds the value of b."""
    problem, i = result.problem, row + 1

    def term(j: int) -> str:
        product = ratio(problem.gram[j][row], problem.x_scale**2)
        return f"{factor(alpha[j])}×{factor(problem.y[j])}×{factor(product)}"

    formula = f"Σ α_j y_j (x_j·x_{i})" + " + b" * problem.fit_intercept
    terms = write_abridged(sorted(filter(alpha.get, alpha)), term, MAX_DUAL_TERMS)
    if any(problem.w):
        formula = f"w_0·x_{i} + {formula}"
        terms.insert(0, spell(ratio(dot(problem.w, problem.X[row]), problem.b_scale)))
    return f"{formula} = {' + '.join(terms) or '0'}"
