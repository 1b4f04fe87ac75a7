"""Files that could be misread without a sign. Each is read rightly, or the doubt is named."""

import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import dump_svmlight_file, load_digits

from rosenblatt import Perceptron, read_dataset, save_model, train

RANDOM = np.random.default_rng(0)


@pytest.fixture(autouse=True)
def files(tmp_path):
    shutil.copytree(Path(__file__).with_name("faults"), tmp_path, dirs_exist_ok=True)


def follow(cli, outcome):
    """Run the command with which an error ends."""
    assert outcome.code == 2
    program, *words = shlex.split(outcome.err.splitlines()[-1])
    assert program == "rosenblatt"
    return cli(*words)


def write(rows, header=None, name="data.csv"):
    lines = [header] * bool(header) + [",".join(map(str, row)) for row in rows]
    Path(name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    return name


@pytest.mark.parametrize(
    ("positive", "negative"),
    [
        *[("+", "-"), ("正", "负"), ("正例", "反例"), ("阳性", "阴性"), ("Yes", "no")],
        *[("fraud", "not fraud"), ("ER+", "ER-"), ("对", "错"), ("是", "否"), ("1", "0")],
    ],
)
def test_the_books_answer_has_its_sign(cli, positive, negative):
    result = cli("trace", write([(3, 3, positive), (4, 3, positive), (1, 1, negative)]), "--json")
    assert (result.json["w"], result.json["b"]) == ([1, 1], -3)


def test_a_label_in_front_is_asked_about(cli):
    asked = cli("train", "label-first.csv", "--json")
    assert "column 1 (type), with toxic, safe; column 3 (place)" in asked.err
    assert follow(cli, asked).json["classes"] == ["safe", "toxic"]


def test_a_label_in_the_middle_is_asked_about(cli):
    rows = zip(
        RANDOM.random(60), RANDOM.integers(1, 3, 60), RANDOM.choice(list("abcd"), 60), strict=True
    )
    asked = cli("train", write(rows, "amount,repaid,job"), "--json")
    assert follow(cli, asked).json["classes"] == ["1", "2"]


@pytest.mark.parametrize("header", ["gender,age,bought", "Sex,age,grade", "a,b,c"])
def test_a_two_valued_feature_in_front_is_no_rival(cli, header):
    rows = zip(
        RANDOM.choice(["M", "F"], 60), RANDOM.random(60), RANDOM.integers(0, 2, 60), strict=True
    )
    assert cli("train", write(rows, header), "--json").json["classes"] == ["0", "1"]


@pytest.mark.parametrize(
    ("name", "n_rows", "classes"),
    [
        ("corner-pixel.txt", 40, ["0", "1", "2"]),
        ("numbered-header.csv", 12, ["no", "yes"]),
        ("hash-rows.csv", 100, ["no", "yes"]),
        ("pandas-index.parquet", 200, ["0", "1"]),
        ("single-quotes.csv", 4, ["no", "yes"]),
    ],
)
def test_rows_and_classes(cli, name, n_rows, classes):
    result = cli("train", name, "--json", "-o", "m.npz").json
    assert (result["n_rows"], result["classes"]) == (n_rows, classes)
    assert len(cli("predict", "m.npz", name).out.splitlines()) == 1 + n_rows


def test_what_the_columns_become(cli):
    assert read_dataset("single-quotes.csv").schema.names == ["x1=hi", "x1=lo", "x2"]
    assert read_dataset("pandas-index.parquet").schema.label == "defaulted"
    assert "gb18030" in cli("train", "gbk-long.csv").err
    assert cli("train", "one-missing.csv", "--json").json["n_filled"] == 1


def test_single_quotes_may_enclose_a_separator(read):
    assert read("'a, b',1,0\n'c',2,1\n'a, b',3,0\n").schema.names[:2] == ["x1=a, b", "x1=c"]


def test_under_a_numbered_header_a_label_number_may_be_a_place(cli):
    rows = [("AB"[k % 2], *RANDOM.integers(0, 16, 3)) for k in range(60)]
    result = cli("train", write(rows, "Letter,1,2,3"), "--label", 1, "--json").json
    assert (result["n_rows"], result["classes"]) == (60, ["A", "B"])


@pytest.mark.parametrize("mode", [(), ("--stream",)])
def test_a_class_of_one_row(cli, mode):
    asked = cli("train", "mistyped-label.csv", *mode, "--json")
    assert "Line 32, column 2 (bought): no other row has the label '10'" in asked.err
    assert follow(cli, asked).json["classes"] == ["0", "1"]
    confirmed = cli("train", "mistyped-label.csv", "--classes", "0,1,10", "--json")
    assert confirmed.json["n_rows"] == 40


@pytest.mark.parametrize(
    ("labels", "doubt"),
    [([0] * 99 + [1], "the same"), ([f"w{k}" for k in range(100)], "different")],
)
def test_a_guessed_label_that_makes_no_sense(cli, labels, doubt):
    asked = cli("train", write(zip(RANDOM.random(100), labels, strict=True)))
    assert f"column 2 are almost all {doubt}" in asked.err
    assert follow(cli, asked).code == 0


def test_tables_side_by_side(cli):
    assert "The headings a, b are repeated" in cli("train", "side-by-side.csv").err


@pytest.mark.parametrize("copy", [("no", "yes"), (7, 3)])
@pytest.mark.parametrize("n_rows", [12, 12_000])
def test_a_copy_of_the_label_is_left_out_even_in_a_sorted_file(cli, copy, n_rows):
    rows = [(k % 7 + 0.5, k * 2 // n_rows, copy[k * 2 // n_rows]) for k in range(n_rows)]
    words = (
        "train",
        write(rows, "age,survived,alive"),
        "--label",
        "survived",
        "--epochs",
        1,
        "--json",
    )
    assert "alive (a copy of the label)" in (outcome := cli(*words)).err
    assert outcome.json["features"] == ["age"]
    assert cli(*words, "--keep", "alive").json["features"] == ["age", "alive"]


def test_a_feature_that_only_starts_like_the_label_stays(cli):
    rows = [(k % 7 + 0.5, k // 6000, k // 7000) for k in range(12_000)]
    assert read_dataset(write(rows, "age,shift,label")).features == ["age", "shift"]


@pytest.mark.parametrize("first", ["", "Total", "合计"])
@pytest.mark.parametrize("n_rows", [6, 200, 30_000, 120_000])
def test_a_row_of_totals(cli, first, n_rows):
    rows = [(f"r{k}", k % 13 + 0.25, k % 5, 1 - 2 * (k % 2)) for k in range(n_rows + 1)]
    rows.append((first, *(sum(row[c] for row in rows) for c in (1, 2, 3))))  # The labels sum to 1.
    asked = cli("train", write(rows, "id,a,b,label"), "--epochs", 1, "--json")
    assert f"Line {n_rows + 3} looks like a row of totals" in asked.err
    assert follow(cli, asked).json["n_rows"] == n_rows + 1


def test_all_problems_come_at_once_with_a_command_that_works(cli):
    asked = cli("trace", "two-code-columns.csv")
    assert "(ticket)" in asked.err and "(cabin)" in asked.err
    assert follow(cli, asked).code == 0
    assert cli("train", "two-code-columns.csv", "--json").json["features"] == ["fare"]
    rows = [[k % 7 + 0.5, f"{k}%", k % 3, k % 2] for k in range(60)]
    rows[5][0], rows[9][2], rows[20][3], rows[30] = "five", "x", "", [1, 2]
    asked = cli("train", write(rows, "a,share,c,label"), "--json")
    assert all(f"Line {line}" in asked.err for line in (7, 11, 22, 32)) and "(share)" in asked.err
    assert follow(cli, asked).json["n_rows"] == 56


def test_no_advice_leads_to_another_error(cli):
    refused = cli("trace", "only-text.csv", "--label", "type")
    assert "free text" in refused.err and "--drop" not in refused.err
    asked = cli("trace", "example:iris", "--max-updates", 5)
    assert follow(cli, asked).code == 0
    assert follow(cli, cli("trace", "one-missing.csv")).code == 0


def test_complete_rows_can_prove_that_data_is_not_separable(cli):
    assert cli("check", "xor-and-missing.csv", "--json").json["verdict"] == "not separable"
    xor = [(5, "?", 1), (0, 0, 0), (1, 1, 0), (0, 1, 1), (1, 0, 1)]
    assert cli("check", write(xor), "--json").json["witness"]["rows"] == [2, 3, 4, 5]
    assert "row 1 has a missing value" in cli("check", write(xor[:4])).err


def test_an_unknown_index_base_is_asked_about(cli):
    X, y = load_digits(return_X_y=True)
    save_model(model := Perceptron(max_iter=5, tol=None).fit(X[:, :8], y > 4), "m.npz")
    for zero_based in (True, False):
        dump_svmlight_file(X[:, :8], y > 4, "digits.svm", zero_based=zero_based)
        save_model(model.fit(X[:, :8], (y > 4) * 1), "m.npz")
        outcome = cli("evaluate", "m.npz", "digits.svm", "--json")
        if zero_based:
            assert "--index-base" in outcome.err and not cli("predict", "m.npz", "digits.svm").out
            outcome = follow(cli, outcome)
        assert outcome.json["accuracy"] == model.score(X[:, :8], (y > 4) * 1)


def test_pictures(cli):
    X, y = load_digits(return_X_y=True)
    np.savez("mnist.npz", x_train=X[:900], y_train=y[:900], x_test=X[900:], y_test=y[900:])
    result = cli("train", "mnist.npz", "--test", "mnist.npz", "-o", "m.npz", "--json").json
    assert (result["n_train"], result["n_test"]) == (900, 897)
    for columns in ([y[900:], X[900:]], [X[900:], y[900:]]):
        evaluated = cli("evaluate", "m.npz", write(np.column_stack(columns).astype(int)), "--json")
        assert evaluated.json["accuracy"] == result["test_accuracy"]


def test_columns_far_from_the_training_files(cli):
    rows = np.column_stack([RANDOM.normal(170, 9, 40), RANDOM.normal(1, 1, 40), [0, 1] * 20])
    cli("train", write(rows, "height,score,label"), "-o", "m.npz")
    expected = cli("predict", "m.npz", "data.csv").out
    assert "lie far" in (asked := cli("predict", "m.npz", write(rows[:, 1::-1]))).err
    assert (asked.code, asked.out) == (2, "")
    assert cli("predict", "m.npz", "data.csv", "--features", "2,1").out == expected
    named = cli("predict", "m.npz", write(rows[:, :2] / 100, "height,score"))
    assert named.code == 0 and "column 1 (height) lie far" in named.err


def test_predictions_line_up_with_their_rows(cli):
    cli("train", "example:book", "-o", "m.npz")
    Path("new.csv").write_text("x1,x2\n3,3\n,\n1,1\n\n# a remark\n,\n")
    assert len((outcome := cli("predict", "m.npz", "new.csv")).out.split()) == 4
    assert "Skipped 1 comment line: 6." in outcome.err


@pytest.mark.parametrize(
    ("line", "n_rows"),
    [("# 4,5,a", 3), ("# x, y, kind", 3), ("#note", 3), ("#N/A,5,a", 4), ("#4,5,a", None)],
)
def test_a_marked_line_is_weighed(read, refusal, line, n_rows):
    text = f"1,2,a\n3,4,b\n{line}\n5,6,a\n"
    if n_rows:
        assert len(read(text).X) == n_rows
    else:
        assert "Line 3 begins with '#4', so it may be a comment or a row" in refusal(text)
        assert len(read(text, comments=True).X) == 3


def test_the_header_can_be_stated(read, refusal):
    text = "kind,400.5,410.5\n1,2.5,3.5\n0,4.5,1.5\n"
    assert "header=True or header=False" in refusal(text, label=1)
    assert read(text, header=True, label=1).features == ["400.5", "410.5"]
    assert len(read("a,p\nb,q\nb,q\nb,r\nb,r\n", header=False, label=2).X) == 5


def test_a_long_quoted_cell_names_the_limit(refusal):
    assert "limit of 131,072" in refusal(f'1,"{"a" * 140_000}",0\n2,b,1\n')


def test_arff_means_what_it_declares(cli, read):
    head = "@relation r\n@attribute a {NA,EU}\n@attribute g {AA,Aa,aa}\n@attribute z string\n"
    data = read(
        head + "@attribute y {none,1,2}\n@data\nNA,AA,'02134',none\nEU,Aa,'2134',1\n?,aa,'2134',2\n"
    )
    assert data.schema.categories == {
        "a": ["EU", "NA"],
        "g": ["AA", "Aa", "aa"],
        "z": ["02134", "2134"],
    }
    assert (data.classes, data.records.missing().tolist()) == (["1", "2", "none"], [0, 0, 1])
    Path("w.arff").write_text("@attribute x real\n@attribute y {n,p}\n@data\n-1,n,{5}\n3,p\n")
    words = ("train", "w.arff", "--algorithm", "plain", "--no-scale", "--no-shuffle", "--json")
    for mode in [(), ("--stream",)]:
        assert (cli(*words, *mode).json["w"], cli(*words, *mode).json["b"]) == ([5], -5)


@pytest.mark.parametrize("mode", [(), ("--stream",)])
def test_the_first_lab_is_one_command(cli, mode):
    chosen = ("--classes", "versicolor,virginica", "--features", "petal width,sepal length")
    result = cli("train", "example:iris", *chosen, *mode, "-o", "m.npz", "--json").json
    assert (result["n_rows"], result["features"]) == (100, ["petal width", "sepal length"])
    assert min(result["witness_rows"]) > 50  # They count as in the file.
    iris = read_dataset("example:iris")
    expected = cli("predict", "m.npz", "example:iris").out
    assert cli("predict", "m.npz", write(zip(*iris.X.T, iris.y, strict=True))).out == expected
    assert cli("predict", "m.npz", write(iris.X[:, [3, 0]])).out == expected


def test_lists_and_unknown_names(cli, read, refusal):
    text = 'a,"b,c",d,e,label\n1,2,3,4,x\n5,6,7,8,y\n9,1,2,3,z\n'
    assert read(text, drop="a，d").features == read(text, drop=["a", "3"]).features == ["b,c", "e"]
    assert read(text, drop="b,c").features == ["a", "d", "e"]
    assert "No row has the label 'w'. Give `classes` some of x, y, z" in refusal(
        text, classes="x,w"
    )
    sparse = read("1 1:1\n2 1:2\n3 2:3\n", classes=[1, 3], index_base=0, exact=True)
    assert sparse.exact == [[0, 1, 0], [0, 0, 3]]


def test_python_errors_name_python_arguments(refusal):
    assert "--" not in refusal("1,2,0\n3,4,1\n", label=0).split(": ", 1)[1]
    assert "'--drop' is not a number" in refusal("1,2,0\n3,--drop,1\n5,6,1\n")


@pytest.mark.parametrize(
    "text",
    [
        "1 1:1\n-1 1:2\n1 1:3\nbad line\n-1 1:4\n",
        "@attribute x real\n@attribute y {n,p}\n@data\nbad line\n1,p\n2,n\n3,p\n4,n\n",
    ],
    ids=["LIBSVM", "ARFF"],
)
def test_a_skipped_line_may_be_broken_in_any_format(read, text):
    assert read(text, skip_lines=4, exact=True).exact == [[1], [2], [3], [4]]


def test_options_that_would_be_misunderstood(read, refusal):
    text = "1,2,a\n3,4,b\n5,6,c\n"
    assert "True, False or None" in refusal(text, header=0)
    assert "count from 1" in refusal(text, skip_lines="2")
    assert "count from 1" in refusal(text, skip_lines=0)
    assert "Add another to `classes`, such as b, c" in refusal(text, classes="a")
    assert "No row has the label 'z'" in refusal(text, classes="a,z", like=read(text).schema)
    assert train("example:book", label=np.int64(3)).report["n_rows"] == 3


def test_a_model_with_garbled_names_is_offered_its_encoding(cli):
    cli("train", "gbk-long.csv", "--encoding", "cp1252", "--epochs", 1, "-o", "m.npz")
    assert len(follow(cli, cli("predict", "m.npz", "gbk-long.csv")).out.split()) == 501


def test_many_classes_in_turn_are_no_identifier():
    rows = [(k % 7 + 0.5, k % 3 + 0.5, k % 6000) for k in range(18_000)]
    assert len(read_dataset(write(rows)).classes) == 6000
