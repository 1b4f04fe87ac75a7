"""The reports of `train-tagger`, and of `evaluate` and `inspect` on its models."""

from itertools import islice
from typing import Any

from rosenblatt.reading.wording import as_options, brief, count, listing
from rosenblatt.tagging.model import SequenceModel
from rosenblatt.training.outcome import CLEAN_PASS
from rosenblatt.views.report import facts
from rosenblatt.views.terminal import table

MAX_TYPES_SHOWN = 60
N_STRONGEST, N_TRANSITIONS = 3, 10


def report_as_json(model: SequenceModel) -> dict[str, Any]:
    return model.figures | {
        "model": model.name,
        "tags": model.tags,
        "scheme": model.scheme,
        "n_features": model.features.table.n_features,
        "margin": model.margin,
        "n_passes": len(model.outcome.history),
        "n_updates": model.learner.n_updates,
        "stop_reason": model.outcome.stop_reason,
    }


def training_report(model: SequenceModel) -> str:
    figures = model.figures
    if "test_accuracy" not in figures:
        return facts(
            {"On new text": "not measured: add --test FILE or --split 0.9"} | _making(model)
        )
    parts = [facts(_test_quality(model)), _by_type(model, figures), facts(_making(model))]
    return "\n\n".join(filter(None, parts))


def evaluation_report(model: SequenceModel, figures: dict[str, Any]) -> str:
    quality = _quality(model, figures, figures["accuracy"], figures["n_tokens"])
    return "\n\n".join(filter(None, [facts(quality), _by_type(model, figures)]))


def inspection_as_json(model: SequenceModel) -> dict[str, Any]:
    strongest = [
        {"name": name, "tag": tag, "weight": weight}
        for (name, tag), weight in model.state_features(10).items()
    ]
    pairs = islice(model.transition_features().items(), 100)
    transitions = [{"from": a, "to": b, "weight": weight} for (a, b), weight in pairs]
    described = report_as_json(model) | model.origin
    return described | {"strongest": strongest, "transitions": transitions}


def inspection(model: SequenceModel) -> str:
    origin = model.origin
    lines = {
        "Model": f"{model.name}, an averaged structured perceptron",
        "Takes": _input(model),
        **_making(model),
        "Source": listing(origin.get("source", [])),
        "Options": " ".join(as_options(origin.get("options", {}))),
        "Version": f"rosenblatt {origin['version']}",
        **(_test_quality(model) if "test_accuracy" in model.figures else {}),
    }
    strongest = [
        [brief(str(tag)), ", ".join(f"{brief(name)} ({weight:.3g})" for name, weight in features)]
        for tag, features in islice(model.strongest_features(N_STRONGEST).items(), MAX_TYPES_SHOWN)
    ]
    pairs = islice(model.transition_features().items(), N_TRANSITIONS)
    transitions = [[brief(str(a)), brief(str(b)), f"{weight:.3g}"] for (a, b), weight in pairs]
    return "\n\n".join(
        [
            facts({title: text for title, text in lines.items() if text}),
            table(["tag", "strongest features"], strongest, "<<") + _more(len(model.tags)),
            table(["tag", "likeliest next", "weight"], transitions, "<<"),
        ]
    )


def _input(model: Any) -> str:
    if model.name == "segmenter":
        n_words = len(model.user_words.words)
        return "text" + f", and keeps {count(n_words, 'listed word')} whole" * bool(n_words)
    n_further = model.features.n_columns - 1
    if n_further < 0:
        return "features from your own code"
    return "words" + f", each with {count(n_further, 'further column')}" * bool(n_further)


def _making(model: SequenceModel) -> dict[str, str]:
    figures, lines, is_tagger = model.figures, {}, model.name == "tagger"
    if "n_train" in figures:
        tokens = count(figures["n_train_tokens"], "token" if is_tagger else "word")
        lines["Trained on"] = f"{count(figures['n_train'], 'sentence')}, {tokens}"
    if is_tagger:
        lines["Tags"] = listing(model.tags, 20)
        if model.scheme:
            lines["Scheme"] = f"{model.scheme}, which no prediction breaks"
    lines["Features"] = f"{model.features.table.n_features:,}"
    is_clean = model.outcome.stop_reason == CLEAN_PASS
    reason = "a pass made no mistake" if is_clean else "made the planned passes (--epochs)"
    work = count(model.learner.n_updates, "update"), count(len(model.outcome.history), "pass")
    return lines | {"Stopped": f"{reason}, after {work[0]} in {work[1]}"}


def _test_quality(model: SequenceModel) -> dict[str, str]:
    figures = model.figures
    lines = _quality(model, figures, figures["test_accuracy"], figures["n_test_tokens"])
    titles = {"F1": "Test F1", "Accuracy": "Test accuracy"}
    return {titles.get(title, title): text for title, text in lines.items()}


def _quality(
    model: SequenceModel, figures: dict[str, Any], accuracy: float, n_tokens: int
) -> dict[str, str]:
    lines, is_tagger = {}, model.name == "tagger"
    if "f1" in figures:
        f1, precision, recall = (_percent(figures[name]) for name in ("f1", "precision", "recall"))
        items = count(figures["support"], "span" if is_tagger else "word")
        lines["F1"] = f"{f1} on {items} (precision {precision}, recall {recall})"
    lines["Accuracy"] = (
        f"{_percent(accuracy)} of {count(n_tokens, 'token' if is_tagger else 'character')}"
    )
    if figures.get("n_unknown"):
        share = _percent(figures["unknown_accuracy"])
        lines["Unknown words"] = f"{share} right, of {figures['n_unknown']:,} not seen in training"
    return lines


def _percent(share: float) -> str:
    """Scores of taggers are published with two decimals. 100% is kept for no errors at all."""
    return f"{share if share == 1 else min(share, 0.9999):.2%}"


def _by_type(model: SequenceModel, figures: dict[str, Any]) -> str:
    every = figures.get("per_type", [])
    shown = every if len(every) <= MAX_TYPES_SHOWN else sorted(every, key=lambda t: -t["support"])
    rows = [
        [brief(str(t["type"])), f"{t['support']:,}"]
        + [f"{t[name]:.3f}" for name in ("precision", "recall", "f1")]
        for t in shown[:MAX_TYPES_SHOWN]
    ]
    first = ["type", "spans"] if model.scheme else ["tag", "tokens"]
    return (
        table([*first, "precision", "recall", "F1"], rows, "<") + _more(len(every)) if rows else ""
    )


def _more(n_all: int) -> str:
    n_more = n_all - MAX_TYPES_SHOWN
    return f"\nand {n_more:,} more; --json has all" if n_more > 0 else ""
