"""What a saved model is, and how it was made."""

from typing import Any

from rosenblatt.language import tr, translatable, trc, trn
from rosenblatt.model.model import Model
from rosenblatt.reading.wording import as_options, listing
from rosenblatt.views import report, weights
from rosenblatt.views.terminal import table

MAX_COLUMNS_SHOWN = 40
MAX_STRONGEST = 10
# A model file has these in place of a file's name, in English whatever the language of training.
UNNAMED_SOURCES = (
    translatable("standard input"),
    translatable("the table"),
    translatable("the open file"),
)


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
    schema = model.schema
    parts = [report.facts({title: text for title, text in _facts(model).items() if text})]
    if schema.named or schema.roles:
        parts.append(_columns(model))
    if model.learner.hyperplanes():
        parts.append(weights.as_text(model, MAX_STRONGEST))
    return "\n\n".join(parts)


def origin_facts(origin: dict[str, Any], params: dict[str, Any] | None = None) -> dict[str, str]:
    """Say what a model was made from. An estimator's `params` take the place of the options."""
    options = " ".join(as_options(origin.get("options", {})))
    if params:
        options = ", ".join(
            f"{name}={value!r}" for name, value in params.items() if name != "named_features"
        )
    sources = [tr(name) if name in UNNAMED_SOURCES else name for name in origin.get("source", [])]
    return {
        tr("Source"): listing(sources),
        tr("Options"): options,
        tr("Version"): f"rosenblatt {origin['version']}",
    }


def _facts(model: Model) -> dict[str, str]:
    schema, figures = model.schema, model.figures
    algorithm = report.algorithm_name(model.learner.name)
    if model.params:
        algorithm = tr("{algorithm}, an estimator from Python", algorithm=algorithm)
    if model.checkpoint and not model.checkpoint["finished"]:
        stopped = trn(
            "not yet: this is a checkpoint, after {n:,} pass",
            "not yet: this is a checkpoint, after {n:,} passes",
            n=model.n_iter_,
        )
    elif model.converged_ and not model.n_iter_ and not model.params:
        algorithm, stopped = tr("the separator that check found"), ""
    else:
        stopped = report.why_it_stopped(model)
    lines = {
        tr("Algorithm"): algorithm,
        tr("Label"): schema.label or "",
        tr("Classes"): report.classes(schema.classes),
        tr("Features"): f"{len(schema.features):,}",
        **origin_facts(model.origin, model.params),
        tr("Stopped"): stopped,
        tr("Converged"): report.convergence(model),
    }
    for title, key in ((tr("Training accuracy"), "train"), (tr("Test accuracy"), "test")):
        if f"{key}_accuracy" in figures:
            share, n = report.percentage(figures[f"{key}_accuracy"]), figures[f"n_{key}"]
            n = figures.get("n_sampled", n) if key == "train" else n
            lines[title] = trn("{share} of {n:,} row", "{share} of {n:,} rows", n=n, share=share)
    if "cv_accuracy" in figures:
        lines[tr("Cross-validation")] = report.cross_validation(figures)
    lines[tr("Probabilities")] = (
        tr("calibrated") if model.calibration else trc("probabilities", "none")
    )
    return lines | report.decisions(model) | report.tuning(model)


def _columns(model: Model) -> str:
    types = {
        "number": trc("type of a column", "number"),
        "category": trc("type of a column", "category"),
        "text": trc("type of a column", "text"),
        "date": trc("type of a column", "date"),
    }
    columns = (_column(model, name) for name in model.schema.features[:MAX_COLUMNS_SHOWN])
    rows = [[column["name"], types[column["type"]], _values(column)] for column in columns]
    headings = [trc("heading", "column"), trc("heading", "type"), trc("heading", "in training")]
    text = table(headings, rows, "<<<")
    if n_more := len(model.schema.features) - len(rows):
        text += "\n" + tr("and {n:,} more", n=n_more)
    return text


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
        return tr(
            "mean {mean:.4g}, deviation {deviation:.4g}",
            mean=column["mean"],
            deviation=column["deviation"],
        )
    if "n_categories" in column:
        return tr("{n:,} common ones; the rare ones are pooled", n=column["n_categories"])
    if "cycles" in column:
        return _uses_of_date(column["cycles"], column["day_first"])
    return listing(column.get("categories", []), 4)


def _uses_of_date(cycles: tuple[str, ...], day_first: bool | None) -> str:
    names = {
        "time": trc("use of a date", "time"),
        "hour": trc("use of a date", "hour"),
        "weekday": trc("use of a date", "weekday"),
        "month": trc("use of a date", "month"),
    }
    uses = report.enumeration(names[use] for use in ("time", *cycles))
    if day_first is None:
        return tr("used as {uses}", uses=uses)
    if day_first:
        return tr("used as {uses}; day first", uses=uses)
    return tr("used as {uses}; month first", uses=uses)
