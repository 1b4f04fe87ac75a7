"""`train-tagger`, the formats that it reads, and the other commands on its models."""

import codecs
import gzip
import subprocess
import sys
from pathlib import Path

import pytest

import rosenblatt
from rosenblatt import Segmenter, Tagger, load_model, read_corpus, save_model
from rosenblatt.reading import opening
from rosenblatt.reading.formats.examples import EXAMPLES, example_text
from rosenblatt.reading.guessing.sequences import is_sequence_corpus
from rosenblatt.tagging import corpus
from rosenblatt.tagging.examples import EXAMPLES as CORPORA
from rosenblatt.tagging.tagger import TaggerModel

CONLLU = """\
# sent_id = 1
# text = We can't pay 10 000.
1	We	we	PRON	PRP	_	4	nsubj	_	_
2-3	can't	_	_	_	_	_	_	_	_
2	ca	can	AUX	MD	_	4	aux	_	_
3	n't	not	PART	RB	_	4	advmod	_	_
4	pay	pay	VERB	VB	_	0	root	_	_
4.1	pay	pay	VERB	VB	_	_	_	0:root	_
5	10\xa0000	10 000	NUM	CD	_	4	obj	_	SpaceAfter=No

# sent_id = 2
1	#	#	SYM	NN	_	0	root	_	_

"""
COLUMNS = """\
-DOCSTART- -X- O
Ada NNP B-PER
Byron NNP I-PER
paid VBD O
. . O

# id = 2
# # O
5 CD O
in IN O
Zürich NNP B-LOC
. . O
"""
TOKENS = [
    [("Ada", "NNP"), ("Byron", "NNP"), ("paid", "VBD"), (".", ".")],
    [("#", "#"), ("5", "CD"), ("in", "IN"), ("Zürich", "NNP"), (".", ".")],
]
TAGS = [["B-PER", "I-PER", "O", "O"], ["O", "O", "O", "B-LOC", "O"]]


@pytest.fixture
def write(tmp_path):
    def run(content, name="data.txt"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return run


@pytest.fixture
def trained(cli, write):
    def run(content, *options):
        assert cli("train-tagger", write(content, "train.txt"), "-o", "m.npz", *options).code == 0
        return "m.npz"

    return run


def test_conllu(write):
    X, y = read_corpus(write(CONLLU))
    assert X == [["We", "ca", "n't", "pay", "10\xa0000"], ["#"]]
    assert y == [["PRON", "AUX", "PART", "VERB", "NUM"], ["SYM"]]
    X, y = read_corpus(write(CONLLU), label="xpos", features=["form", 4])
    assert (X[1], y[1]) == ([("#", "SYM")], ["NN"])


@pytest.mark.parametrize(
    "content",
    [
        COLUMNS,
        COLUMNS.replace("\n", "\r\n"),
        COLUMNS.replace(" ", "\t").replace("#\tid\t=\t2", "# the second"),
        COLUMNS.replace(" ", "   ").replace("\n", " \n").replace("#   id   =   2", "#"),
        COLUMNS.replace("\n\n", "\n\t\n\n").rstrip(),
        COLUMNS.replace("-DOCSTART- -X- O", "word pos tag"),
        codecs.BOM_UTF8 + COLUMNS.encode(),
        COLUMNS.encode("utf-16"),
        gzip.compress(COLUMNS.encode(), mtime=0),
    ],
    ids=range(9),
)
def test_columns_as_people_save_them(write, content):
    assert read_corpus(write(content)) == (TOKENS, TAGS)


@pytest.mark.parametrize(
    ("content", "options", "X", "y"),
    [
        ("1 a A\n2 b B\n\n1 c C\n", {}, [["a", "b"], ["c"]], [["A", "B"], ["C"]]),
        ("A a\nB b\n", {"label": 1}, [["a", "b"]], [["A", "B"]]),
        ("a A x\nb B y\n", {"label": 2}, [["a", "b"]], [["A", "B"]]),
        ("New York\tB-X\n#tag\tO\n", {}, [["New York", "#tag"]], [["B-X", "O"]]),
        ("中 B\n\u3000 O\n  O\n文 E\n", {}, [["中", "\u3000", " ", "文"]], [list("BOOE")]),
        ("1/2/CD //SYM\n\nb/B\n", {}, [["1/2", "/"], ["b"]], [["CD", "SYM"], ["B"]]),
        ("a_A b_c_B\n", {}, [["a", "b_c"]], [["A", "B"]]),
        ("[中央/n 电台/n]nt [/w\n", {}, [["中央", "电台", "["]], [["n", "n", "w"]]),
        ("[[北京/ns 市/n]/ns 政府/n]/nt\n", {}, [["北京", "市", "政府"]], [["ns", "n", "n"]]),
        ("[sic]/X [1]/CD a[i]/n\n", {}, [["[sic]", "[1]", "a[i]"]], [["X", "CD", "n"]]),
        (
            "我们 PN O\n学 VV O\n习题 NN O\n\n" * 7,
            {"segment": True},
            [["我们", "学", "习题"]] * 7,
            None,
        ),
        ("我们/r 学习/v\n", {"segment": True}, [["我们", "学习"]], None),
        (
            "我们\u3000学习  1/2\r\n\r\n".encode("gbk"),
            {"segment": True},
            [["我们", "学习", "1/2"]],
            None,
        ),
    ],
)
def test_other_layouts(write, content, options, X, y):
    assert read_corpus(write(content), **options) == (X, y)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (
            COLUMNS.replace("paid VBD", "paid"),
            [],
            "data.txt: Line 4 has 2 columns, but the others have 3",
        ),
        (CONLLU.replace("3\tn't", "x\tn't"), [], "Line 6 begins with 'x'"),
        ("a/A b/B\nc/C d\n", [], "Line 2 has 'd', which is not word/TAG"),
        ("", [], "no sentences"),
        ('"a" "A"\n', [], "quotation marks"),
        (CORPORA["words"], [], "use --segment"),
        ("x1,x2,y\n1,2,3\n", [], "no tags that can be read"),
        ("我们学习\n感知机\n", ["--segment"], "Put spaces between"),
        ("我 B\n们 E\n", ["--segment"], "Leave out --segment"),
        ("".join(f"O w{i}x\n" for i in range(30)), [], "with --label"),
        ("1\ta" + "\t_" * 8 + "\n", [], "The column of the tags is empty"),
        (COLUMNS, ["--label", "4"], "Give a number from 1 to 3"),
        (COLUMNS, ["--features", "1,3"], "cannot be features too"),
        (COLUMNS, ["--split", "0.99"], "leaves none to test on"),
        (COLUMNS, ["--epochs", "0"], "at least 1"),
        (COLUMNS, ["--margin", "nan"], "--margin must be"),
        (COLUMNS, ["--words", "x"], "for a segmenter"),
        (COLUMNS, ["--test", "example:tags"], "the model takes 2"),
        (COLUMNS, ["-o", "nowhere/m.npz"], "does not exist"),
        (COLUMNS, ["-o", "data.txt"], "would overwrite"),
        (bytes(range(9)) * 9, [], "neither text"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) and value.isascii() else "",
)
def test_errors(cli, write, content, options, message):
    outcome = cli("train-tagger", write(content), *options)
    assert (outcome.code, outcome.out) == (2, "")
    assert message in outcome.err


def test_the_command_makes_the_model_that_python_does(cli, write):
    path = write(COLUMNS)
    report = cli("train-tagger", path, "--test", path, "--seed", 3, "-o", "m.npz", "--json").json
    assert (report["test_accuracy"], report["f1"], report["scheme"]) == (1, 1, "BIO")
    saved, own = load_model("m.npz"), Tagger(random_state=3).fit(TOKENS, TAGS)
    assert (saved.get_params(), saved.state_features_) == (own.get_params(), own.state_features_)
    assert cli("evaluate", "m.npz", path, "--json").json == own.evaluate(TOKENS, TAGS)
    assert "100.00% on 2 spans" in cli("evaluate", "m.npz", path).out
    assert "words, each with 1 further column" in cli("inspect", "m.npz").out
    strongest = cli("inspect", "m.npz", "--json").json["strongest"][0]
    assert own.state_features_[strongest["name"], strongest["tag"]] == strongest["weight"]


def test_split_several_files_and_going_on(cli, write):
    report = cli("train-tagger", "example:tags", "example:tags", "--split", 0.75, "--json").json
    assert (report["n_train"], report["n_test"], "f1" in report) == (18, 6, False)
    cli("train-tagger", "example:tags", "--epochs", 1, "-o", "a.npz")
    cli("train-tagger", "example:tags", "--epochs", 1, "--from", "a.npz", "-o", "a.npz")
    whole = Tagger(max_iter=2).fit(*read_corpus("example:tags"))
    assert load_model("a.npz").state_features_ == whole.state_features_


def test_the_model_is_saved_before_it_is_measured(cli, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(TaggerModel, "evaluate", interrupt)
    assert cli("train-tagger", "example:tags", "--split", 0.5, "-o", "m.npz").code == 130
    assert load_model("m.npz").predict([["The", "cat", "."]]) == [["DET", "NOUN", "PUNCT"]]


def test_predict_fills_in_conllu_and_keeps_the_rest(cli, write, trained):
    blank = CONLLU.replace("\tPRP\t", "\t_\t").replace("\tCD\t", "\tWRONG\t")
    assert cli("predict", trained(CONLLU, "--label", "xpos"), write(blank)).out == CONLLU
    assert "Neither UPOS nor XPOS" in cli("predict", trained("a X\n"), write(CONLLU)).err


def test_a_plain_line_is_not_columns_because_a_word_of_it_is_also_a_tag(cli, write, trained):
    model = trained("He/pps sat/vbd in/in it/ppo ./.\n")
    line = write("He sat in it .\n")
    assert cli("predict", model, line).out == "He/pps sat/vbd in/in it/ppo ./.\n"
    assert cli("predict", model, write("He pps\n. .\n", "c.txt")).out == "He pps pps\n. . .\n"
    assert "train with --features 1" in cli("predict", trained(COLUMNS), line).err


def test_predict_adds_a_column(cli, write, trained):
    model, lines = trained(COLUMNS), COLUMNS.splitlines()
    is_token = [bool(line) and "DOCSTART" not in line and "=" not in line for line in lines]
    pairs = list(zip(lines, is_token, strict=True))
    doubled = [f"{line} {line.split()[-1]}" if token else line for line, token in pairs]
    doubled = [f"{line} O" if "DOCSTART" in line else line for line in doubled]
    assert cli("predict", model, write(COLUMNS)).out.splitlines() == doubled
    bare = "\n".join(line.rpartition(" ")[0] if token else line for line, token in pairs)
    assert cli("predict", model, write(bare), "-o", "out.txt").code == 0
    assert Path("out.txt").read_text(encoding="utf-8") == COLUMNS
    assert "train with --features 1" in cli("predict", model, write("Ada paid\n")).err


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (
            "The cat sat\n\nA dog barked .\n",
            "The/DET cat/NOUN sat/VERB\n\nA/DET dog/NOUN barked/VERB ./PUNCT\n",
        ),
        ("The cat sat\n" * 30, "The/DET cat/NOUN sat/VERB\n" * 30),
        ("The\ncat\n\nWe\n", "The\tDET\ncat\tNOUN\n\nWe\tPRON\n"),
        ("The/NOUN cat/NOUN\n", "The/DET cat/NOUN\n"),
        ("", ""),
    ],
    ids=range(5),
)
def test_predict_takes_plain_lines(cli, write, trained, given, expected):
    outcome = cli("predict", trained(CORPORA["tags"]), write(given))
    assert (outcome.code, outcome.out) == (0, expected)


def test_a_tagger_of_characters_splits_plain_lines(cli, write, trained):
    model = trained("北 B-LOC\n京 E-LOC\n好 O\n")
    assert cli("predict", model, write("北京好\n")).out == "北/B-LOC 京/E-LOC 好/O\n"


def test_predict_writes_before_it_has_read_all(cli, write, trained, monkeypatch):
    model = trained(CORPORA["tags"])
    monkeypatch.setattr(corpus, "BATCH_CHARACTERS", 100)
    monkeypatch.setattr(opening, "BLOCK_BYTES", 1000)
    outcome = cli("predict", model, write("The DET\ncat NOUN\n\n" * 1000 + "a b c\n"))
    assert "Line 3001" in outcome.err
    assert outcome.out.count("cat NOUN NOUN") > 900


def test_control_characters_do_not_reach_a_terminal(cli, write, trained, monkeypatch):
    model = trained("a\x1b[2J X\x1b[2J\n" + "word Y\n" * 9)
    assert "\x1b" not in cli("inspect", model).out + cli("evaluate", model, "train.txt").out
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert cli("predict", model, "train.txt").out.startswith(r"a\x1b[2J X\x1b[2J")


def test_a_segmenter(cli, write):
    words = write("学习感知机 3 n\n", "words.txt")
    options = "--segment", "--test", "example:words", "-o", "m.npz", "--json"
    assert cli("train-tagger", "example:words", *options).json["f1"] == 1
    assert isinstance(load_model("m.npz"), Segmenter)
    text = write("我们学习感知机。\n\n数据/模型\n".encode("gbk"))
    assert cli("predict", "m.npz", text).out.startswith("我们 学习 感知机 。\n\n")
    assert cli("predict", "m.npz", write("数据/模型", "b")).out.replace(" ", "") == "数据/模型\n"
    assert cli("predict", "m.npz", text, "--words", words).out.startswith("我们 学习感知机 。")
    assert cli("evaluate", "m.npz", "example:words", "--words", words, "--json").json["f1"] < 1
    cli("train-tagger", "example:words", "--from", "m.npz", "--words", words, "-o", "m.npz")
    assert "keeps 1 listed word whole" in cli("inspect", "m.npz").out


def test_models_and_options_of_the_other_kind(cli, write, trained):
    model = trained(COLUMNS)
    rosenblatt.train("example:iris", output="rows.npz")
    save_model(Tagger().fit([[{"a": 1}]], [["A"]]), "dicts.npz")
    for words, message in [
        (["predict", model, "train.txt", "--scores"], "--scores is for models of rows"),
        (["predict", "rows.npz", "example:iris", "--format", "text"], "models of train-tagger"),
        (["predict", "dicts.npz", "train.txt"], "Use it from Python"),
        (["train", "example:iris", "--from", model], "is a tagger or a segmenter"),
        (["train-tagger", "train.txt", "--from", "rows.npz"], "is a model of rows"),
        (["evaluate", model, write("a b NEW\n")], "most of its tags are new"),
    ]:
        assert message in cli(*words).err


def test_the_commands_do_not_import_scikit_learn(tmp_path):
    script = """
import sys
from rosenblatt.cli.main import main
assert main(["train-tagger", "example:tags", "-o", sys.argv[1]]) == 0
assert main(["inspect", sys.argv[1]]) == main(["evaluate", sys.argv[1], "example:tags"]) == 0
assert main(["predict", sys.argv[1], "-"]) == 0 and "sklearn" not in sys.modules
"""
    words = [sys.executable, "-c", script, tmp_path / "m.npz"]
    assert subprocess.check_output(words, input=b"A dog").endswith(b"A/DET dog/NOUN\n")


@pytest.mark.parametrize("text", [CONLLU, COLUMNS, *CORPORA.values()], ids=range(4))
def test_train_can_tell_a_corpus(text):
    assert is_sequence_corpus(text.splitlines())


@pytest.mark.parametrize(
    "text",
    [
        *map(example_text, EXAMPLES),
        "sunny hot no\nrain mild yes\nrain hot no\n\nsunny mild yes\nrain cold no\nfog hot no\n",
        "".join(f"{i}\ta\tb\tc\td\te\t{i}\tf\tg\th\n" for i in range(1, 9)),
        "ham\tSee you at 5 .\nspam\tWin now !\n\nham\tOK .\n",
        "2024/01/02 km/h 3\n2024/01/03 m/s 4 5\n",
        "".join(
            f"{'好评' if i % 2 else '差评'} {line}\n"
            for i, line in enumerate(CORPORA["words"].splitlines())
        ),
        "".join(f"{line} {i % 2}\n" for i, line in enumerate(CORPORA["words"].splitlines())),
        "",
    ],
    ids=lambda _: "",
)
def test_train_does_not_take_a_table_for_a_corpus(text):
    assert not is_sequence_corpus(text.splitlines())


@pytest.mark.parametrize("text", [CONLLU, COLUMNS, *CORPORA.values()], ids=range(4))
def test_train_points_to_train_tagger(cli, write, text):
    assert "rosenblatt train-tagger" in cli("train", write(text)).err
