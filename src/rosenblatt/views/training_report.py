"""The report of `rosenblatt train`."""

from rosenblatt.model.evaluation import Evaluation
from rosenblatt.model.model import Model
from rosenblatt.reading.wording import count
from rosenblatt.views import report


def training_report(model: Model, trained: Evaluation, tested: Evaluation | None) -> str:
    outcome, n_rows, scaling = model.outcome, model.figures["n_rows"], model.features.scaling
    lines = {"Rows": f"{n_rows:,}", "Classes": report.classes(model.schema.classes)}
    if tested and trained.n_rows < n_rows:
        lines["Rows"] += f" ({trained.n_rows:,} to train, {tested.n_rows:,} to test)"
    if n_filled := model.figures["n_filled"]:
        lines["Filled"] = f"{count(n_filled, 'missing value')}, with the mean of the training rows"
        lines["Filled"] += " or with no category" * bool(model.schema.categories)
    is_scaled = scaling and not model.origin["options"].get("no_scale")
    lines["Algorithm"] = model.learner.name + (", on scaled features" if is_scaled else "")
    lines["Stopped"] = report.why_it_stopped(model)
    lines["Converged"] = "yes, every training row is right" if outcome.converged else "no"
    if outcome.finding and not outcome.converged:
        from rosenblatt.views.verdict import one_line

        lines["Training rows"] = one_line(outcome.finding)
    lines["Training accuracy"] = report.accuracy(trained)
    if tested:
        lines["Test accuracy"] = report.accuracy(tested)
    title = f"Confusion matrix of the {'test' if tested else 'training'} rows"
    parts = [report.facts(lines), report.confusion(tested or trained, title)]
    if planes := model.hyperplanes():
        parts.append(report.weights(model, *planes))
    return "\n\n".join(parts)
