"""What a saved model is, and how it was made."""

from typing import Any

from rosenblatt.model.model import Model
from rosenblatt.reading.wording import as_options, count, listing
from rosenblatt.views import report, weights
from rosenblatt.views.terminal import table

MAX_COLUMNS_SHOWN = 40
MAX_STRONGEST = 10


def as_json(model: Model) -> dict[str, Any]:
    """The report of `train --json`, with the columns, the origin and the strongest features."""
    described = model.report | model.origin
    described |= {"label": model.schema.label, "settings": vars(model.learner.settings)}
    described["columns"] = [_column(model, name) for name in model.schema.features]
    if model.learner.hyperplanes():
        order, effects, _ = weights.strongest(model, MAX_STRONGEST)
        pairs = zip(order.tolist(), effects.tolist(), strict=True)
        described["strongest"] = [{"name": model.schema.names[j], "effect": e} for j, e in pairs]
        if model.schema.texts:
            described["strongest_words"] = weights.strongest_words(model, MAX_STRONGEST)
    return described


def as_text(model: Model) -> str:
    schema, origin, figures = model.schema, model.origin, model.figures
    lines = {
        "Algorithm": model.learner.name + (", an estimator from Python" if model.params else ""),
        "Label": schema.label or "",
        "Classes": report.classes(schema.classes),
        "Features": f"{len(schema.features):,}",
        "Source": listing(origin.get("source", [])),
        "Options": " ".join(as_options(origin.get("options", {}))),
        "Version": f"rosenblatt {origin['version']}",
        "Stopped": report.why_it_stopped(model),
        "Converged": report.convergence(model),
    }
    if model.params:
        lines["Options"] = ", ".join(
            f"{name}={value!r}" for name, value in model.params.items() if name != "named_features"
        )
    if model.checkpoint and not model.checkpoint["finished"]:
        lines["Stopped"] = f"not yet: this is a checkpoint, after {count(model.n_iter_, 'pass')}"
    for title, key in (("Training accuracy", "train"), ("Test accuracy", "test")):
        if f"{key}_accuracy" in figures:
            share = report.percentage(figures[f"{key}_accuracy"])
            lines[title] = f"{share} of {count(figures[f'n_{key}'], 'row')}"
    if "cv_accuracy" in figures:
        lines["Cross-validation"] = report.cross_validation(figures)
    lines["Probabilities"] = "calibrated" if model.calibration else "none"
    lines |= report.decisions(model) | report.tuning(model)
    parts = [report.facts({title: text for title, text in lines.items() if text})]
    if schema.named or schema.roles:
        columns = (_column(model, name) for name in schema.features[:MAX_COLUMNS_SHOWN])
        rows = [[column["name"], column["type"], _values(column)] for column in columns]
        more = len(schema.features) - len(rows)
        parts.append(
            table(["column", "type", "in training"], rows, "<<<")
            + f"\nand {more:,} more" * (more > 0)
        )
    if model.learner.hyperplanes():
        parts.append(weights.as_text(model, MAX_STRONGEST))
    return "\n\n".join(parts)


def _column(model: Model, name: str) -> dict[str, Any]:
    if name in model.schema.categories:
        return {"name": name, "type": "category", "categories": model.schema.categories[name]}
    if (pooled := model.schema.pooled.get(name)) is not None:
        return {"name": name, "type": "category", "n_categories": len(pooled), "pooled": True}
    if name in model.schema.texts:
        return {"name": name, "type": "text"}
    if dates := model.schema.dates.get(name):
        return {"name": name, "type": "date", "cycles": dates.cycles, "day_first": dates.day_first}
    spread = zip(("mean", "deviation"), model.schema.spreads.get(name, ()), strict=False)
    return {"name": name, "type": "number", **dict(spread)}


def _values(column: dict[str, Any]) -> str:
    if "mean" in column:
        return f"mean {column['mean']:.4g}, deviation {column['deviation']:.4g}"
    if "n_categories" in column:
        return f"{column['n_categories']:,} common ones; the rare ones are pooled"
    if "cycles" in column:
        order = {True: "; day first", False: "; month first", None: ""}[column["day_first"]]
        return "used as " + ", ".join(["time", *column["cycles"]]) + order
    return listing(column.get("categories", []), 4)
