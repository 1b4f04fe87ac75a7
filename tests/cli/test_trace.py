import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

TABLE_2_1 = """
update  misclassified  w        b  w·x+b
------  -------------  ------  --  -------------
     0                 (0, 0)   0  0
     1  x1             (3, 3)   1  3x(1)+3x(2)+1
     2  x3             (2, 2)   0  2x(1)+2x(2)
     3  x3             (1, 1)  -1  x(1)+x(2)-1
     4  x3             (0, 0)  -2  -2
     5  x1             (3, 3)  -1  3x(1)+3x(2)-1
     6  x3             (2, 2)  -2  2x(1)+2x(2)-2
     7  x3             (1, 1)  -3  x(1)+x(2)-3
     8  none           (1, 1)  -3  x(1)+x(2)-3

Converged after 7 updates: w = (1, 1), b = -3.
"""


def test_table_2_1(cli):
    assert TABLE_2_1 in cli("trace", "example:book").out


def test_table_2_2_in_chinese(cli):
    out = cli("trace", "example:book", "--form", "dual", "--lang", "zh").out
    assert "x1  18  21   6\nx2  21  25   7\nx3   6   7   2\n" in out
    assert "迭代次数  误分类点  alpha" in out and "4  x3        (1, 0, 3)  -2\n" in out
    assert "= 2x1-5x3 = (1, 1)\n" in out


def test_json_has_plain_numbers_and_counts_rows_from_1(cli):
    outcome = cli("trace", "example:and", "--eta", "0.1", "--form", "dual", "--json")
    found = outcome.json
    assert [found[key] for key in ("converged", "n_updates", "w", "b")] == [
        True,
        18,
        [0.3, 0.2],
        -0.4,
    ]
    assert found["steps"][0] == {"row": 1, "w": [0, 0], "b": -0.1, "alpha": [0.1, 0, 0, 0]}
    assert found["gram"][3] == [0, 1, 1, 2] and len(found["alpha"]) == 4
    assert "0000" not in outcome.out + cli("trace", "example:and", "--eta", "0.1", "--explain").out


@pytest.mark.parametrize("between", [" ", "\n"])
@pytest.mark.parametrize(
    ("counts", "rows", "w", "b"),
    [("23", "3 3 1\n4 3 1\n1 1 -1\n", [1, 1], -3), ("12", "3 -1\n4 1\n", [2], -7)],
)
def test_the_classic_exercise_file(cli, between, counts, rows, w, b):
    Path("in.txt").write_text(f"{between.join(counts)}\n{rows}")
    found = cli("trace", "in.txt", "--json").json
    assert (found["w"], found["b"]) == (w, b)


def test_digits_that_no_float_holds_are_kept(cli):
    Path("p.csv").write_text("x,y\n0.10000000000000000001,1\n-20,-1\n")
    assert "w = 0.10000000000000000001, b = 1" in cli("trace", "p.csv").out


@pytest.mark.parametrize(
    "picks", ["1,3,3,3,2,3,3,3,1,3,3", "x1，x3，x3，x3，x2，x3，x3，x3，x1，x3，x3"]
)
def test_picks(cli, picks):
    found = cli("trace", "example:book", "--order", picks, "--json").json
    assert (found["converged"], found["w"], found["b"]) == (True, [2, 1], -5)


def test_the_start_the_seed_and_the_positive_class(cli):
    def run(*words):
        return cli("trace", "example:book", "--json", *words).json

    assert run("--init", "-1,0.5,0")["steps"][0] == {"row": 1, "w": [2, 3.5], "b": 1}
    assert run("--positive", "-1")["w"] == [-1, -1]
    runs = [json.dumps(run("--order", "random", "--seed", seed)) for seed in (0, 0, 1, 2, 3)]
    assert runs[0] == runs[1] and len(set(runs)) > 1


@pytest.mark.parametrize(
    ("words", "lines"),
    [
        (
            ["example:xor"],
            ["back to the state at update 7", "x3, x1, x4, x2.", "see rows 1, 2, 3 and 4"],
        ),
        (["example:xor", "--lang", "zh"], ["未收敛", "线性不可分"]),
        (["example:book", "--max-updates", 3], ["cap of 3 updates", "at most 117 updates"]),
        (["example:book", "--order", "1"], ["picks end after 1 update.", "misclassified: x3."]),
    ],
)
def test_not_converging_is_a_result_with_a_reason(cli, words, lines):
    outcome = cli("trace", *words)
    assert outcome.code == 0 and "Separating" not in outcome.out
    assert [line for line in lines if line not in outcome.out] == []


@pytest.mark.parametrize(("name", "could_converge"), [("xor", False), ("and", True)])
def test_more_updates_are_advised_only_if_they_could_help(cli, name, could_converge):
    for format in ("text", "csv"):
        words = "--order", "random", "--max-updates", 3, "--format", format
        assert ("--max-updates" in cli("trace", f"example:{name}", *words).err) == could_converge


HOMEWORK = "x1,x2,y\n-2,-1,+\n2,0,-\n-1,3,+\n"


@pytest.mark.parametrize("form", ["primal", "dual"])
def test_without_a_bias(cli, form):
    Path("p.csv").write_text(HOMEWORK)
    words = "trace", "p.csv", "--no-bias", "--form", form, "--explain"
    found = cli(*words, "--json").json
    assert (found["w"], found["b"], found["n_updates"]) == ([-3, 2], 0, 2)
    for format in ("text", "csv"):
        assert not re.search(r"\bb\b", cli(*words, "--format", format).out)
    assert cli(*words, "--init", "1,1", "--json").json["steps"][0]["w"] == [-1, 0]
    assert "needs 2 numbers" in cli(*words, "--init", "1,1,0").err


def test_a_stalled_run_without_a_bias_gets_the_proof_for_that_rule(cli):
    found = cli("trace", "example:book", "--no-bias", "--json").json
    assert found["stop_reason"] == "loop"
    assert found["separability"]["witness"] == {"rows": [1, 3], "weights": [0.25, 0.75]}


def test_only_a_terminal_gets_it_shortened(cli, monkeypatch):
    Path("p.csv").write_text("x,y\n10,-1\n11,1\n")
    assert cli("trace", "p.csv").out.count("\n") > 445
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    out = cli("trace", "p.csv").out
    assert out.count("\n") < 80 and "446  none" in out and "shortened" in out


@pytest.mark.parametrize(
    ("suffix", "format"),
    [("md", "markdown"), ("TEX", "latex"), ("csv", "csv"), ("json", "json"), ("html", "html")],
)
def test_a_file_holds_what_format_prints(cli, suffix, format):
    assert cli("trace", "example:book", "-o", f"t.{suffix}").out.startswith("Converged after 7")
    printed = cli("trace", "example:book", "--format", format).out
    assert Path(f"t.{suffix}").read_text("utf-8") == printed != ""


def test_a_picture(cli):
    assert cli("trace", "example:and", "--plot", "t.png", "--json").json["n_updates"] == 18
    assert Path("t.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["example:book", "--order", "1,2"], "row 2, which is not a mistake: its score is 22"),
        (["example:book", "--order", "0"], "numbered 1 to 3"),
        (["example:book", "--order", "best"], "such as 1,3,3"),
        (["example:book", "--eta", "-1"], "above 0"),
        (["example:book", "--eta", "nan"], "not a finite number"),
        (["example:book", "--init", "1,,2"], "not a finite number"),
        (["example:book", "--init", "1,2"], "needs 3 numbers"),
        (["example:book", "--json", "--format", "csv"], "Keep one"),
        (["example:book", "--step", "1"], "--plot slide.png"),
        (["example:book", "--step", "1", "--plot", "t.gif"], ".pdf."),
        (["example:book", "--step", "8", "--plot", "t.png", "-o", "t.md"], "from 0 to 7"),
        (["example:iris"], "--positive setosa"),
        (["absent.csv", "-o", "t.docx"], ".md, .tex"),
        (["absent.csv", "--plot", "t.jpg"], ".png"),
        (["p.csv", "-o", "p.csv"], "would overwrite"),
    ],
)
def test_bad_input(cli, words, message):
    Path("p.csv").write_text("x,y\n3,-1\n4,1\n")
    outcome = cli("trace", *words)
    assert (outcome.code, outcome.out) == (2, "") and message in outcome.err
    assert [path.read_text() for path in Path().iterdir()] == ["x,y\n3,-1\n4,1\n"]


def test_the_books_example_loads_no_heavy_library():
    script = (
        "import sys; from rosenblatt.cli.main import main; main(['trace', 'example:book']);"
        "print([m for m in 'numba sklearn scipy pandas matplotlib pyarrow'.split() "
        "if m in sys.modules])"
    )
    out = subprocess.check_output([sys.executable, "-c", script], stderr=subprocess.DEVNULL)
    assert b"x(1)+x(2)-3" in out and out.splitlines()[-1] == b"[]"


@pytest.mark.parametrize(
    ("words", "separability"),
    [
        ("example:book", None),
        ("example:book --max-updates 2", {"verdict": "separable", "mistake_bound": 117}),
        (
            "example:book --max-updates 2 --init=-900,0,0",
            {"verdict": "separable", "mistake_bound": None},
        ),
        (
            "example:xor",
            {
                "verdict": "not separable",
                "mistake_bound": None,
                "witness": {"rows": [1, 2, 3, 4], "weights": [0.5] * 4},
            },
        ),
    ],
)
def test_json_says_whether_more_updates_could_help(cli, words, separability):
    assert cli("trace", *words.split(), "--json").json["separability"] == separability


@pytest.mark.parametrize("words", ["trace -o t.html", "trace --plot t.png", "check --plot t.png"])
def test_numbers_too_large_to_draw(cli, words):
    Path("far.csv").write_text("a,y\n1.5e308,1\n-1e308,0\n")
    outcome = cli(*words.split(), "far.csv")
    assert outcome.code == 2 and "too large to draw" in outcome.err
