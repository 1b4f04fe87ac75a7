"""The trace's page, with the editor in its slots."""

from html import escape
from importlib.resources import files
from string import Template
from typing import Any

from rosenblatt.language import tr, trc
from rosenblatt.play.board import CAPS, Setup
from rosenblatt.play.downloads import POINTS, STEPS
from rosenblatt.play.reply import reply
from rosenblatt.views.document import Math, html_line
from rosenblatt.views.trace.page import page, script_json


def live_page(setup: Setup, state: dict[str, Any]) -> str:
    words = {
        "adds": tr("A click adds"),
        "acts": tr("A click on a point"),
        "correct": trc("what a click does", "corrects"),
        "flip": trc("what a click does", "switches class"),
        "delete": trc("what a click does", "deletes"),
        "undo": tr("Undo"),
        "fit": tr("Fit the axes"),
        "hulls": tr("Hulls and margin"),
        "hull": tr("convex hull"),
        "margin": tr("widest margin"),
        "points": tr("The points"),
        "hint": tr(
            "Drag a point to move it. After Tab to a point: arrows move it, Enter clicks, "
            "C switches its class, Delete deletes."
        ),
        "settings": tr("Settings"),
        "rate": tr("Rate η"),
        "start": trc("state", "Start"),
        "form": tr("Form"),
        "primal": tr("Primal form"),
        "dual": tr("Dual form"),
        "order": tr("The rule corrects"),
        "first": tr("the first mistake"),
        "cyclic": tr("the next mistake, going round"),
        "random": tr("a random mistake (seed {seed})", seed=setup.seed),
        "type": tr("Type a point"),
        "add": tr("Add"),
        "move": tr("Move the chosen point"),
        "save": tr("Save"),
        "save_points": tr("Save the points"),
        "save_steps": tr("Save the steps"),
        "format": tr("Format of the steps"),
        "more": tr("Make more updates"),
        "close": tr("Close"),
    }
    features = range(1, setup.n_features + 1)
    slots = {name: escape(text) for name, text in words.items()} | {
        "negative": html_line(setup.classes[0]),
        "positive": html_line(setup.classes[1]),
        "init": _fields("init", [*(f"w^{j}" for j in features), "b"]),
        "coordinates": _fields("x", [f"x^{j}" for j in features]),
        "formats": "".join(f"<option>{name}</option>" for name in reversed(STEPS)),
    }
    # The script fills in {row}.
    messages = {
        "right": tr("Point {row} is classified correctly. Pick a hollow point."),
        "misclassified": tr(", a mistake"),
        "choose": tr("Click a point or tab to it first."),
        "oneClass": tr("Saved. To be opened again, the file needs a point of each class."),
        "stopped": tr(
            "The server does not answer, so this edit was not made. You can still step through "
            "the updates and save the points. To go on, run: rosenblatt play points.csv"
        ),
    }
    editor = {"state": state, "messages": messages, "quickCap": CAPS[0], "pointsFile": POINTS}
    head = (
        f"<style>{_read('edit.css')}</style>"
        f'<script id="editor" type="application/json">{script_json(editor)}</script>'
        # A module runs once the page and its replay are there.
        f'<script type="module">{_read("session.js")}{_read("edit.js")}</script>'
    )
    tools, panel = (
        Template(_read(name)).substitute(slots) for name in ("tools.html", "panel.html")
    )
    return page(reply(setup, state), head=head, tools=tools, panel=panel)


def _fields(name: str, symbols: list[str]) -> str:
    return "".join(
        f'<label><span>{html_line(Math(symbol))}</span><input type="text" name="{name}"></label>'
        for symbol in symbols
    )


def _read(name: str) -> str:
    return (files(__package__) / name).read_text("utf-8")
