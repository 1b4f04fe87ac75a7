"""One HTML page that replays a trace. All arithmetic is done in Python, and none in the browser."""

import json
import re
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

from rosenblatt.errors import InputError
from rosenblatt.language import current, tr, trc
from rosenblatt.textbook.result import Trace
from rosenblatt.views.counting import Progress
from rosenblatt.views.trace.page.drawing import Drawing
from rosenblatt.views.trace.page.replay import replay

MAX_UPDATES = 20_000
MAX_MARKS = 30_000_000  # rows times updates


def as_page(result: Trace, progress: Progress) -> str:
    limit = min(MAX_UPDATES, MAX_MARKS // result.problem.n_rows)
    if result.n_updates > limit:
        raise InputError(
            tr(
                "A page of this data holds {limit:,} updates, and the trace has {n:,}. "
                "Lower the cap on updates, or write another format.",
                limit=limit,
                n=result.n_updates,
            )
        )
    return page(replay(result, Drawing.of(result), progress))


def page(shown: dict[str, Any], *, head: str = "", tools: str = "", panel: str = "") -> str:
    """Return the page around a `replay`. An editor adds its own HTML in the three slots."""
    words = {
        "play": tr("Play"),
        "pause": tr("Pause"),
        "back": trc("button", "Back"),
        "next": trc("button", "Step"),
        "speed": tr("updates a second"),
        "keys": tr("Keys: ← → step, space plays, Home and End jump."),
        "update": trc("table heading", "update"),
        "primal": tr("Primal form"),
        "dual": tr("Dual form"),
        "corrected": tr("just corrected"),
        "before": trc("legend", "before"),
        "mistakes": trc("count of a trace", "mistakes"),
        "misclassified": trc("table heading", "misclassified"),
        "both": tr("both classes at one place"),
        "alpha": tr("area shows α"),
        "loop": tr("These updates repeat for ever."),
        "earlier": tr("Earlier updates"),
        "later": tr("Later updates"),
        "picture": tr("The points and the hyperplane"),
        "noscript": tr("This page needs JavaScript. Open it in a web browser."),
    }
    rate = tr("{n}/s")
    speeds = (f'<option value="{n}">{rate.format(n=n)}</option>' for n in (1, 4, 15, 60, 240))
    return Template(_read("page.html")).substitute(
        {name: escape(text) for name, text in words.items()},
        lang=current(),
        title=shown["html"]["title"],
        speeds="".join(speeds),
        style=_read("page.css"),
        script=_read("picture.js") + _read("tables.js") + _read("replay.js"),
        replay=script_json(shown),
        head=head,
        tools=tools,
        panel=panel,
    )


def script_json(value: object) -> str:
    """Return JSON that cannot end the script element that holds it."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return re.sub(r"(?i)<(?=!|/?script)", r"\\u003c", text)


def _read(name: str) -> str:
    return (files(__package__) / name).read_text("utf-8")
