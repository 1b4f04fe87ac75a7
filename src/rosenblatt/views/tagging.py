"""The reports of `train-tagger`, and of `evaluate` and `inspect` on its models."""

from itertools import islice
from typing import Any

from rosenblatt.language import tr, trc, trn
from rosenblatt.reading.wording import brief, listing
from rosenblatt.tagging.model import SequenceModel
from rosenblatt.views.inspection import origin_facts
from rosenblatt.views.report import enumeration, facts, score_headings, stop
from rosenblatt.views.terminal import table

MAX_TYPES_SHOWN = 60
N_STRONGEST, N_TRANSITIONS = 3, 10


def kind(model: SequenceModel) -> str:
    return tr("tagger") if model.name == "tagger" else tr("segmenter")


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
            {tr("On new text"): tr("not measured: add --test FILE or --split 0.9")} | _making(model)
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
    lines = {
        tr("Model"): tr("{kind}, an averaged structured perceptron", kind=kind(model)),
        tr("Takes"): _input(model),
        **_making(model),
        **origin_facts(model.origin),
        **(_test_quality(model) if "test_accuracy" in model.figures else {}),
    }
    strongest = [
        [brief(str(tag)), enumeration(f"{brief(name)} ({weight:.3g})" for name, weight in features)]
        for tag, features in islice(model.strongest_features(N_STRONGEST).items(), MAX_TYPES_SHOWN)
    ]
    pairs = islice(model.transition_features().items(), N_TRANSITIONS)
    transitions = [[brief(str(a)), brief(str(b)), f"{weight:.3g}"] for (a, b), weight in pairs]
    tag, weight = trc("heading", "tag"), trc("heading", "weight")
    return "\n\n".join(
        [
            facts({title: text for title, text in lines.items() if text}),
            table([tag, tr("strongest features")], strongest, "<<") + _more(len(model.tags)),
            table([tag, tr("likeliest next"), weight], transitions, "<<"),
        ]
    )


def _input(model: Any) -> str:
    if model.name == "segmenter":
        if not (n := len(model.user_words.words)):
            return trc("what a model takes", "text")
        return trn(
            "text, and keeps {n:,} listed word whole",
            "text, and keeps {n:,} listed words whole",
            n=n,
        )
    if (n := model.features.n_columns - 1) < 0:
        return tr("features from your own code")
    if not n:
        return trc("what a model takes", "words")
    return trn(
        "words, each with {n:,} further column", "words, each with {n:,} further columns", n=n
    )


def _making(model: SequenceModel) -> dict[str, str]:
    figures, lines, is_tagger = model.figures, {}, model.name == "tagger"
    if "n_train" in figures:
        sentences = trn("{n:,} sentence", "{n:,} sentences", n=figures["n_train"])
        tokens = (_tokens if is_tagger else _words)(figures["n_train_tokens"])
        lines[tr("Trained on")] = tr(", ").join([sentences, tokens])
    if is_tagger:
        lines[tr("Tags")] = listing(model.tags, 20)
        if model.scheme:
            lines[tr("Scheme")] = tr("{scheme}, which no prediction breaks", scheme=model.scheme)
    lines[tr("Features")] = f"{model.features.table.n_features:,}"
    return lines | {tr("Stopped"): stop(model.outcome, model.learner.n_updates)}


def _test_quality(model: SequenceModel) -> dict[str, str]:
    figures = model.figures
    return _quality(
        model, figures, figures["test_accuracy"], figures["n_test_tokens"], is_test=True
    )


def _quality(
    model: SequenceModel,
    figures: dict[str, Any],
    accuracy: float,
    n_tokens: int,
    *,
    is_test: bool = False,
) -> dict[str, str]:
    lines, is_tagger = {}, model.name == "tagger"
    if "f1" in figures:
        scores = {name: _percent(figures[name]) for name in ("f1", "precision", "recall")}
        n = figures["support"]
        items = trn("{n:,} span", "{n:,} spans", n=n) if is_tagger else _words(n)
        title = tr("Test F1") if is_test else "F1"
        lines[title] = tr(
            "{f1} on {items} (precision {precision}, recall {recall})", items=items, **scores
        )
    characters = trn("{n:,} character", "{n:,} characters", n=n_tokens)
    title, items = (
        tr("Test accuracy") if is_test else tr("Accuracy"),
        _tokens(n_tokens) if is_tagger else characters,
    )
    lines[title] = tr("{share} of {items}", share=_percent(accuracy), items=items)
    if n_unknown := figures.get("n_unknown"):
        share = _percent(figures["unknown_accuracy"])
        lines[tr("Unknown words")] = tr(
            "{share} right, of {n:,} not seen in training", share=share, n=n_unknown
        )
    return lines


def _tokens(n: int) -> str:
    return trn("{n:,} token", "{n:,} tokens", n=n)


def _words(n: int) -> str:
    return trn("{n:,} word", "{n:,} words", n=n)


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
    if model.scheme:
        first = [trc("heading", "type"), trc("heading", "spans")]
    else:
        first = [trc("heading", "tag"), trc("heading", "tokens")]
    return table([*first, *score_headings()], rows, "<") + _more(len(every)) if rows else ""


def _more(n_all: int) -> str:
    n_more = n_all - MAX_TYPES_SHOWN
    return "\n" + tr("and {n:,} more; --json has all", n=n_more) if n_more > 0 else ""
