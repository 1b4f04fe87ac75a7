"""With --lang zh, the help and the usual runs of each command hold no English sentence."""

import io
import re
from pathlib import Path

import pytest

from rosenblatt.cli.main import COMMANDS

# Three words in a row. A word does not count inside an option, a file's name or a formula.
WORD = r"(?<![\w./-])[A-Za-z][a-z]*(?![\w(=/-]|\.\w)"
ENGLISH = re.compile(rf"{WORD}(?:[,.:;]? {WORD}){{2}}")
EXAMPLE = re.compile(r"(?:^ +|：)rosenblatt .*", re.MULTILINE)
FORMULA = re.compile(r"\b(?:alpha|eta|grad|sum|min|max|[b-z])\b")
CHINESE = re.compile("[\u4e00-\u9fff]")

MODEL = "train example:iris -o m.npz"
TAGGER = "train-tagger example:words --segment -o m.npz"
# Each is a list of commands. Only the last is in Chinese, and the others make its files.
RUNS = {
    "train": [
        ["train example:iris --split 0.6 --cv 3 -o m.npz --plot p.svg"],
        ["train example:xor --algorithm plain --no-bias"],
        ["train example:xor --kernel rbf"],
        ["train example:and --tune"],
        ["train example:and --algorithm pocket --repeat 5 -o m.npz"],
        ["train 瓜.csv --class-weight balanced --threshold 0.4 --test 瓜.csv"],
        ["train 瓜.csv --checkpoint c.npz --resume --epochs 2"],
        [MODEL, "train example:iris --from m.npz"],
    ],
    "train-tagger": [
        ["train-tagger example:tags --test example:tags --epochs 2 -o m.npz"],
        [TAGGER, "train-tagger example:words --from m.npz"],
    ],
    "predict": [
        ["train 瓜.csv -o m.npz", "predict m.npz 瓜.csv --id 色泽 --scores --probabilities"],
        [MODEL, "predict m.npz example:iris -o p.csv"],
    ],
    "evaluate": [
        ["train 瓜.csv -o m.npz", "evaluate m.npz 瓜.csv"],
        [TAGGER, "evaluate m.npz example:words"],
    ],
    "inspect": [
        ["train 瓜.csv --threshold 0.4 --cv 2 -o m.npz", "inspect m.npz"],
        ["check example:book -o m.npz", "inspect m.npz"],
    ],
    "export": [["train 瓜.csv -o m.npz", "export m.npz -o m.onnx"]],
    "trace": [
        ["trace example:book --explain --step 2 --plot p.svg"],
        ["trace example:xor --form dual --order cyclic --explain"],
        ["trace example:and --eta 0.1 --no-bias --max-updates 2 -o t.html"],
    ],
    "check": [
        ["check example:book -o m.npz --plot p.svg"],
        ["check example:book --no-bias"],
        ["check example:xor"],
        ["check example:iris"],
        ["check 三类.csv"],
        ["check example:iris --multiclass ovr"],
        ["check example:iris --budget 1"],
    ],
    "exercises": [
        ["exercises --count 4 --form mixed --inseparable 2 -o e.txt"],
        ["exercises --count 2 --order cyclic --no-bias --inseparable 1 -o e.txt"],
    ],
}


def english(text):
    return ENGLISH.findall(FORMULA.sub("·", EXAMPLE.sub("", text)))


def printed(cli, command, lang):
    """Return all that a command prints, and the text files that it writes."""
    outcome = cli(*command.split(), "--lang", lang)
    assert outcome.code == 0, outcome.err
    sheets = [path.read_text("utf-8") for path in Path().glob("*.txt")]
    return "\n".join([outcome.out, outcome.err, *sheets])


def test_every_command_has_a_run():
    assert set(RUNS) == set(COMMANDS) - {"play"}  # which serves a page until it is stopped


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_the_help(cli, command):
    assert english(printed(cli, f"{command} --help", "zh")) == []
    assert english(printed(cli, f"{command} --help", "en"))


@pytest.mark.parametrize(
    "commands", [run for runs in RUNS.values() for run in runs], ids=lambda run: run[-1]
)
def test_a_usual_run(cli, commands):
    rows = [f"{'青黑白'[k % 3]},{k * 7 % 11}.5,{'否是'[k * 7 % 11 > 4]}" for k in range(30)]
    Path("瓜.csv").write_text("\n".join(["色泽,密度,好瓜", *rows, "青,,是", ""]), "utf-8")
    Path("三类.csv").write_text("甲,乙,类\n0,0,a\n1,0,a\n5,0,b\n6,1,b\n0,5,c\n1,6,c\n", "utf-8")
    for command in commands[:-1]:
        printed(cli, command, "en")
    text = printed(cli, commands[-1], "zh")
    assert english(text) == [] and CHINESE.search(text), text


def test_a_terminal_gets_predictions_in_its_own_encoding(cli, monkeypatch):
    Path("rows.csv").write_text("a,y\n1,否\n2,否\n7,是\n9,是\n", "utf-8")
    assert cli("train", "rows.csv", "-o", "m.npz").code == 0
    terminal = io.TextIOWrapper(io.BytesIO(), "gbk")
    monkeypatch.setattr(terminal, "isatty", lambda: True)
    monkeypatch.setattr("sys.stdout", terminal)
    assert cli("predict", "m.npz", "rows.csv").code == 0
    assert terminal.buffer.getvalue().decode("gbk").split()[1:] == ["否", "否", "是", "是"]
