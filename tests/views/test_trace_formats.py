import csv
import re
import shutil
import subprocess
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from rosenblatt import check_separable, trace
from rosenblatt.views.document import plain_line
from rosenblatt.views.trace.formats import for_terminal
from rosenblatt.views.trace.formulas import hyperplane

BOOK = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
NAMES = [r"a_b & 50% $x^2$ #1 \input{x}", "<b>密度</b>|*c*\x1b[31m"]


def odd_names():
    return trace(pd.DataFrame(BOOK[0], columns=NAMES), ["}$1", "}$1", "$2{"])


def greek():
    return trace(pd.DataFrame(BOOK[0], columns=["длина", "λόγος≥CO₂"]), BOOK[1])


def noisy(n_rows, n_features, **options):
    X = np.random.default_rng(0).normal(size=(n_rows, n_features)).round(4)
    return trace(X, np.arange(n_rows) % 2, order="random", **options)


@pytest.mark.parametrize(
    ("w", "b", "text"),
    [
        ([3, 3], 1, "3x(1)+3x(2)+1"),
        ([1, 1], -3, "x(1)+x(2)-3"),
        ([0, 0], -2, "-2"),
        ([0, 0], 0, "0"),
        ([-1], 1, "-x(1)+1"),
        ([0, -1], -1, "-x(2)-1"),
        ([Fraction(-1, 3), Fraction(1, 20)], Fraction(1, 3), "-(1/3)x(1)+0.05x(2)+1/3"),
        ([0] * 9 + [10, -11], 0, "10x(10)-11x(11)"),
    ],
)
def test_hyperplanes(w, b, text):
    assert plain_line([hyperplane(w, b)]) == text


def test_the_arithmetic_of_an_update():
    assert """Update 2: x3 = (1, 1), y3 = -1
  score     w·x3+b = 1.5×1 + 1.5×1 + 0.5 = 3.5
  test      y3(w·x3+b) = (-1)×3.5 = -3.5 <= 0, a mistake
  gradient  grad w = -y3 x3 = (1, 1), grad b = -y3 = 1
  update    w <- w + eta y3 x3 = (1.5, 1.5) + 0.5×(-1)×(1, 1) = (1, 1)
  bias      b <- b + eta y3 = 0.5 + 0.5×(-1) = 0
  loss      L(w, b) = 3.5 -> 2, with 1 of 3 rows misclassified
""" in trace(*BOOK, eta=0.5).render(explain=True)


@pytest.mark.parametrize("form", ["primal", "dual"])
def test_every_sum_that_is_shown_adds_up(form):
    text = noisy(6, 3, form=form, eta="1/3", init=[1, -2, 0, 0.5], max_updates=25).render(
        explain=True
    )
    sums = re.findall(r"^  (?:score|test|bias) .* = (.*) = (\S+)", text, re.MULTILINE)
    assert len(sums) == 3 * text.count("Update ") > 15
    for left, right in sums:
        products = [re.sub("[()]", "", term).split("×") for term in left.split(" + ")]
        assert sum(np.prod(list(map(Fraction, terms))) for terms in products) == Fraction(right)


def test_a_screen_gets_a_short_table_and_a_file_all_of_it():
    result = noisy(90, 12, form="dual", max_updates=100)
    screen, whole = for_terminal(result, columns=80), result.render()
    assert "shortened" in screen and "\n    50  x" not in screen and "\n   100  x" in screen
    assert len(re.findall(r"^ +\d+  x\d+", whole, re.MULTILINE)) == 100
    assert "shortened" not in whole and re.search(r"^x45( +\S+){90}$", whole, re.MULTILINE)
    table = for_terminal(noisy(90, 12, max_updates=100), columns=100).split("\n\n")[2]
    assert 70 < max(map(len, table.splitlines())) < 100


def test_the_bound_is_claimed_only_for_a_start_at_zero():
    assert "at most 117 updates" in str(trace(*BOOK, max_updates=2))
    text = str(trace(*BOOK, init=[-900, -900, 0], max_updates=2))
    assert "is separable" in text and "117" not in text


def test_markdown():
    text = trace(*BOOK).render("markdown", lang="zh")
    assert "| 迭代次数 | 误分类点 | w | b | w·x+b |\n| --: | :-- | :-- | --: | :-- |\n" in text
    assert "| 7 | x3 | (1, 1) | -3 | x⁽¹⁾+x⁽²⁾-3 |\n| 8 | 无 | (1, 1) | -3 |" in text


@pytest.mark.parametrize(("lang", "encoding"), [("en", "cp1252"), ("en", "gbk"), ("zh", "gbk")])
def test_plain_text_fits_the_encodings_of_windows(lang, encoding):
    texts = [trace(*BOOK, form).render(lang=lang, explain=True) for form in ("primal", "dual")]
    texts += [check_separable(*BOOK, fit_intercept=b).render(lang=lang) for b in (True, False)]
    assert "".join(texts).encode(encoding).decode(encoding) == "".join(texts)


def test_csv_has_numbers_and_no_formulas(tmp_path):
    trace(*BOOK, form="dual", eta=0.1).save(tmp_path / "t.csv", lang="zh", explain=True)
    text = (tmp_path / "t.csv").read_bytes().decode()
    rows = list(csv.reader(text.splitlines()))
    assert rows[0][:3] == ["\ufeff迭代次数", "误分类点", "alpha1"]
    assert ",".join(rows[5]) == "4,3,0.1,0,0.3,0,0,-0.2,f(x)=-0.2,0.1,2,0.4"
    assert [len(row) for row in rows] == [12] * 10


def test_users_words_stay_text():
    result = odd_names()
    assert "\x1b" not in result.render()
    assert r"\<b\>密度\</b\>\|\*c\*" in result.render("markdown")
    notebook = result._repr_html_()
    assert "&lt;b&gt;密度" in notebook and "<b>" not in notebook and "(}$1)" in notebook
    assert notebook.count("<tr>") == 10


@pytest.mark.parametrize(
    ("engine", "make", "lang", "shown"),
    [
        ("pdflatex", lambda: trace(*BOOK, eta="1/3"), "en", "Converged after 7 updates"),
        ("pdflatex", lambda: noisy(30, 8, form="dual", max_updates=70), "en", "cap of 70"),
        ("pdflatex", lambda: noisy(30, 12, max_updates=40), "en", "cap of 40"),
        ("pdflatex", lambda: noisy(4, 700, max_updates=1), "en", "(700)"),
        ("xelatex", greek, "en", "длина"),
        ("xelatex", greek, "zh", "λόγος"),
        ("xelatex", odd_names, "zh", r"50% $x^2$ #1 \input{x}"),
    ],
)
def test_latex_compiles_and_fits_the_page(tmp_path, engine, make, lang, shown):
    if not (shutil.which(engine) and shutil.which("pdftotext")):
        pytest.skip("TeX or poppler is not installed")
    make().save(tmp_path / "t.tex", lang=lang, explain=True)
    command = [engine, "-interaction=nonstopmode", "-halt-on-error", "t.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, stdin=subprocess.DEVNULL)
    assert log.returncode == 0, log.stdout[-1500:]
    assert not re.search(b"Overfull|Missing character", (tmp_path / "t.log").read_bytes())
    text = subprocess.check_output(["pdftotext", "-enc", "UTF-8", tmp_path / "t.pdf", "-"]).decode()
    assert shown in text and (lang == "en" or "误分类点" in text)


def test_numbers_beyond_floats_still_print():
    result = trace([[10**350], [1]], [0, 1], eta="1/3", max_updates=1)
    assert "cap of 1 update" in str(result) and f",-{'3' * 349}4," in result.render("csv")
