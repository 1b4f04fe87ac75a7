"""The examples in the README and the docs run, and print what they show."""

import json
import re
import shlex
from pathlib import Path

import matplotlib
import pytest

ROOT = Path(__file__).parent.parent
PAGES = [*ROOT.glob("README*.md"), *sorted(ROOT.glob("docs/*.md"))]
CSV_FILE = r"(?ms)`([^`\n]+\.csv)`[^`]*^```csv\n(.*?)^```"  # its name, and then its contents
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
matplotlib.use("agg")


def blocks(page):
    return re.findall(r"(?ms)^```(console|python)\n(.*?)^```", page.read_text(encoding="utf-8"))


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda p: p.name)
def test_examples(page, cli):
    """A console block may leave out lines of the output."""
    for name, text in re.findall(CSV_FILE, page.read_text(encoding="utf-8")):
        Path(name).write_text(text, encoding="utf-8")
    names = {}
    for language, text in blocks(page):
        if language == "python":
            exec(compile(text, page.name, "exec"), names)
            continue
        for command, shown in re.findall(r"(?m)^\$ rosenblatt (.*)\n((?:[^$\n].*\n|\n)*)", text):
            outcome = cli(*shlex.split(command, comments=True))
            assert outcome.code == 0, outcome.err
            printed = (outcome.out + outcome.err).splitlines()
            assert set(filter(None, shown.splitlines())) <= set(printed)


@every_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text(encoding="utf-8")
    ):
        file = page.parent / target if target else page
        assert file.exists()
        if anchor:
            titles = re.findall(r"(?m)^#+ (.*)", file.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]


def run_notebook(name):
    names = {}
    for cell in json.loads((ROOT / "docs" / name).read_text(encoding="utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    return names


def test_the_notebook_runs():
    names = run_notebook("chapter.ipynb")
    assert (names["primal"].n_updates, names["other"].w, names["other"].b) == (7, [2, 1], -5)


def test_the_chinese_notebook_runs_and_gives_what_its_text_says(monkeypatch):
    monkeypatch.setenv("ROSENBLATT_LANG", "en")  # The notebook sets it, and this puts it back.
    names = run_notebook("chapter.zh.ipynb")
    assert "误分类点" in names["primal"]._repr_html_()
    assert (names["primal"].n_updates, names["other"].w, names["other"].b) == (7, [2, 1], -5)
    assert names["dual"].alpha == [2, 0, 5]
    assert names["proof"].witness.point.tolist() == [0.5, 0.5]
    assert names["overlap"].witness.point.tolist() == [3.5, 3]
    assert names["raw"].n_updates == 1518
    assert names["model"][-1].converged_ and names["model"][-1].n_updates_ < 100
    assert names["predicted"].tolist() == ["setosa", "versicolor"]
