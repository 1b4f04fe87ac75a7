import csv
import re
import shutil
import subprocess
from fractions import Fraction
from pathlib import Path

import pytest
from separability import oracle

import rosenblatt


def plain_rule(X, y, order, has_bias):
    """Return the corrected rows, w, b, and whether the run converged rather than looped."""
    w, b, start, rows, states = [0] * len(X[0]), 0, 0, [], []
    while (state := (w, b, start)) not in states:
        states.append(state)
        turn = [(start + k) % len(X) for k in range(len(X))]
        wrong = [i for i in turn if y[i] * (oracle.dot(w, X[i]) + b) <= 0]
        if not wrong:
            return rows, w, b, True
        rows.append(i := wrong[0])
        w = [w_j + y[i] * x_j for w_j, x_j in zip(w, X[i], strict=True)]
        b += y[i] * has_bias
        start = (i + 1) % len(X) if order == "cyclic" else 0
    return rows, w, b, False


def numbers(text):
    return [Fraction(number) for number in re.findall(r"-?[\d./]*\d", text)]


@pytest.mark.parametrize(
    ("count", "options"),
    [
        (1000, "--form mixed"),
        (100, "--no-bias --form mixed"),
        (100, "--order cyclic --points 5 --dimensions 3"),
        (50, "--dimensions 1 --points 3"),
    ],
)
def test_every_key_agrees_with_the_plain_rule(cli, count, options):
    """The rule runs on the points that the sheet prints, and is compared with the printed key."""
    words = "--count", count, "--inseparable", "10%", *options.split()
    found = cli("exercises", *words, "-o", "q.txt", "--json").json["exercises"]
    sheet, key = (
        Path(n).read_text("utf-8").split("\nExercise ")[1:] for n in ("q.txt", "q-answers.txt")
    )
    order, has_bias = "cyclic" if "cyclic" in options else "first", "--no-bias" not in options
    for entry, question, answer in zip(found, sheet, key, strict=True):
        points = {
            int(row): (numbers(x), int(sign))
            for sign, line in re.findall(r"class \(([-+]1)\): (.*)", question)
            for row, x in re.findall(r"x(\d+) = (\(.*?\)|-?\d+)", line)
        }
        X, y = map(list, zip(*(points[row] for row in sorted(points)), strict=True))
        rows, w, b, converged = plain_rule(X, y, order, has_bias)
        assert [entry[name] for name in ("X", "y", "w", "b", "n_updates")] == [
            X,
            y,
            w,
            b,
            len(rows),
        ]
        assert 4 <= len(rows) <= 8 and max(abs(x) for row in X for x in row) <= 5
        assert converged == oracle.solvable(oracle.signed(X, [s > 0 for s in y], has_bias))
        assert [int(row) - 1 for row in re.findall(r"(?m)^ +\d+  x(\d+) ", answer)] == rows
        stated = re.search(r"(?:updates:|ends at) w = (.*?)(?:\.\n|, so)", answer)[1]
        assert numbers(stated) == [*w, *[b] * has_bias] and ("Converged" in answer) == converged
        if "dual" in question:
            gram = [numbers(row) for row in re.findall(r"(?m)^ +x\d+  (.*)", answer)]
            assert gram == [[oracle.dot(p, q) for q in X] for p in X]
        if not converged and has_bias:
            assert_in_both_hulls(re.search(r"So (.*) is in the convex", answer)[1], X, y)
    assert len({frozenset(map(tuple, entry["X"])) for entry in found}) == count
    assert sum(not entry["converged"] for entry in found) == count // 10


def assert_in_both_hulls(equation, X, y):
    *means, point = equation.split(" = ")
    for mean, sign in zip(means, (1, -1), strict=True):
        terms = re.findall(r"([\d./]*)\)?x(\d+)", mean)
        shares = {int(row) - 1: Fraction(share or 1) for share, row in terms}
        assert sum(shares.values()) == 1 and {y[row] for row in shares} == {sign}
        columns = zip(*(X[row] for row in shares), strict=True)
        assert [oracle.dot(shares.values(), column) for column in columns] == numbers(point)


def test_the_sheet_does_not_say_which_are_inseparable(cli):
    found = cli("exercises", "--count", 20, "--inseparable", 10, "-o", "q.txt", "--json").json
    endings = [entry["converged"] for entry in found["exercises"]]
    assert sorted(endings) not in (endings, endings[::-1])
    sheet = re.sub(r"(?m)^(Pos|Neg).*", "", Path("q.txt").read_text("utf-8"))
    assert len({text.strip() for text in re.split(r"Exercise \d+", sheet)[1:]}) == 1
    cli("exercises", "--inseparable", 2, "-o", "q.json")
    assert not re.search('"w"|converged|n_updates', Path("q.json").read_text())


def test_a_seed_gives_the_same_exercises_everywhere(cli):
    first, second = rosenblatt.exercises(2, seed=7, inseparable=1)
    assert [(first.X, first.y), (second.X, second.y)] == [
        ([[2, 1], [-2, -3], [5, 0], [-5, -2]], [-1, -1, 1, 1]),
        ([[-3, 4], [4, -4], [0, 1], [-4, -2]], [1, -1, -1, -1]),
    ]
    assert rosenblatt.exercises(2, seed=8, inseparable=1)[0].X != first.X
    words = "--seed", 7, "--inseparable", "0.4", "--no-bias", "--updates", "3-6", "--points", 5
    cli("exercises", *words, "-o", "a.txt")
    again = re.search("again: rosenblatt (.*)", Path("a-answers.txt").read_text("utf-8"))[1]
    cli(*again.split(), "-o", "b.txt")
    assert Path("a.txt").read_bytes() == Path("b.txt").read_bytes()


def test_no_file_is_replaced_unless_it_is_named(cli):
    def files():
        return {path.name: path.read_text("utf-8") for path in Path().iterdir()}

    assert cli("exercises", "--json").code == 0 and files() == {}
    cli("exercises", "--count", 30)
    assert {name: text.count("<svg") for name, text in files().items()} == {
        "exercises.html": 30,
        "exercises-answers.html": 30,
    }
    Path("exercises.html").unlink()
    Path("q-answers.md").write_text("mine")
    before = files()
    assert "--answers q-answers.md" in cli("exercises", "-o", "q.md").err and files() == before
    assert "exercises-2-answers.html" in cli("exercises").err and before.items() < files().items()
    assert cli("exercises", "-o", "q.md", "--answers", "q-answers.md").code == 0
    assert "Converged" in files()["q-answers.md"] and cli("exercises", "-o", "q.md").code == 0
    assert "exercises.tex" in cli("exercises", "--answers", "key.tex").err


def test_csv(cli):
    (entry,) = cli("exercises", "--count", 1, "-o", "q.csv", "--json").json["exercises"]
    sheet, key = (
        list(csv.reader(Path(n).read_text().splitlines()))[1:] for n in ("q.csv", "q-answers.csv")
    )
    assert [list(map(int, row[3:])) for row in sheet] == [
        [*x, y] for x, y in zip(entry["X"], entry["y"], strict=True)
    ]
    assert list(map(int, key[0][2:6])) == [entry["n_updates"], *entry["w"], entry["b"]]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--count 0", "--count is 0"),
        ("--seed -1", "seed is -1"),
        ("--updates 8-4", "--updates needs"),
        ("--updates many", "such as 4-8"),
        ("--inseparable 6", "from 0 to 5"),
        ("--inseparable 150%", "such as 0.2"),
        ("--inseparable 1 --points 2", "Raise --points"),
        ("--inseparable 1 --updates 1", "Widen --updates"),
        ("--points 12 --max-coordinate 1", "raise --max-coordinate"),
        ("--dimensions 1 --no-bias", "Raise --dimensions"),
        ("--updates 90-100 --max-coordinate 1", "Widen --updates"),
        ("--count 99 --points 2 --max-coordinate 1 --updates 1-9", "Only 36 different"),
        ("-o q.docx", ".md, .tex"),
        ("-o q.md --answers q.md", "would overwrite"),
    ],
)
def test_an_impossible_request_names_what_to_change(cli, words, message):
    outcome = cli("exercises", *words.split())
    assert outcome.code == 2 and message in outcome.err and list(Path().iterdir()) == []


def test_errors_in_python_name_the_keyword():
    with pytest.raises(rosenblatt.InputError, match=r"^max_coordinate is 2\.5"):
        rosenblatt.exercises(max_coordinate=2.5)


@pytest.mark.parametrize(
    ("engine", "lang", "shown"), [("pdflatex", "en", "Exercise 4"), ("xelatex", "zh", "第 4 题")]
)
def test_latex_compiles_and_fits_the_page(cli, engine, lang, shown):
    if not (shutil.which(engine) and shutil.which("pdftotext")):
        pytest.skip("TeX or poppler is not installed")
    cli("exercises", "--form", "mixed", "--inseparable", 2, "--lang", lang, "-o", "q.tex")
    for name in ("q", "q-answers"):
        command = [engine, "-interaction=nonstopmode", "-halt-on-error", f"{name}.tex"]
        log = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL)
        assert log.returncode == 0, log.stdout[-1500:]
        assert not re.search(b"Overfull|Missing character", Path(f"{name}.log").read_bytes())
        text = subprocess.check_output(["pdftotext", "-enc", "UTF-8", f"{name}.pdf", "-"]).decode()
        assert shown in text and text.count("y = +1") == 5
