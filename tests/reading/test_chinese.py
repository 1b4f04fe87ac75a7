"""In Chinese, what is said about a file holds no English but the file's own."""

import gzip
import io
import re
import threading
import zipfile
from pathlib import Path

import numpy as np
import pytest
from scipy.io import savemat

from rosenblatt import InputError, load_model, read_dataset
from rosenblatt.language import speaking, tr
from rosenblatt.reading.gathering import in_order

HERE = Path(__file__).parent
ENGLISH = re.compile(r"(?<![\w-])[A-Za-z]{2,}(?:[,.:;]? [A-Za-z]+){2}")
ROWS = "".join(f"{k * 7 % 11}.5,{k * 5 % 13}.5,{'ab'[k % 2]}\n" for k in range(40))
TABLE = "u,v,label\n" + ROWS
ARFF = "@relation r\n@attribute u numeric\n@attribute label {a,b}\n@data\n1,a\n2,b\n"
X, Y = np.arange(12.0).reshape(6, 2) ** 2, np.array([0, 1] * 3)


def saved(save, *args, **arrays):
    save(file := io.BytesIO(), *args, **arrays)
    return file.getvalue()


def zip_of_csv(file):
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("data.csv", TABLE)


def dated(*dates):
    return "when,label\n" + "".join(f"{d},{'ab'[k % 2]}\n" for k, d in enumerate(dates))


# The content, the options, and some words that the Chinese must have.
CASES = [
    ("", {}, "内容为空"),
    ("# a\n# b\n", {}, "只有注释"),
    ("u\n1\n2\n3\n", {}, "只有一列"),
    (TABLE + "1,2\n3,4\n", {}, "第 42 行有 2 列，但表格有 3 列"),
    (TABLE + "1,oops,a\n", {}, "第 42 行第 2 列（v）的“oops”不是数字"),
    (TABLE + "1,oops,a\n" * 12, {}, "还有许多行"),
    (TABLE + "1,inf,a\n", {}, "无穷大"),
    (TABLE + "1,2,\n3,4,\n", {}, "类标记缺失"),
    (TABLE + '1,2,"a\n', {}, "没有闭合"),
    (TABLE + "1,,a\n", {"exact": True}, "有缺失值"),
    (TABLE + "Total,5,\n", {}, "合计行"),
    (TABLE, {"label": "w"}, "找不到列“w”。`label` 的取值"),
    (TABLE, {"label": "--no-header"}, "“--no-header”"),
    (TABLE, {"positive": "c"}, "类标记是“c”"),
    (TABLE, {"classes": "a"}, "只有“a”这一个类"),
    (TABLE, {"drop": "u", "keep": "u"}, "两种用途"),
    (TABLE, {"encoding": "none"}, "编码"),
    (TABLE, {"skip_lines": [2, 3], "drop": "u"}, "已按要求跳过 2 行"),
    ("Title\n" + TABLE + "# a\n" * 4 + ",,\n" + ROWS, {}, "4 个注释行：第 43、44、45 行等。"),
    ("id,u,label\n1,2.5,a\n2,1.5,b\n3,7.5,a\n", {}, "未使用的列：id（标识列）"),
    ("u;label\n1,5;a\n2,5;b\n", {}, "小数点"),
    ("u,label\n" + "".join(f"1,{k}.5\n" for k in range(30)), {}, "连续值"),
    (dated("01/02/2024", "03/04/2024"), {}, "day_first=True"),
    (dated("13/02/2024", "03/14/2024"), {}, "请统一顺序"),
    (dated("13/02/2024", "03/04/2024"), {"day_first": False}, "是日在前。请去掉"),
    ("<html><body>\n", {}, "网页"),
    (bytes(range(1, 256)), {}, "已知编码"),
    (gzip.compress(TABLE.encode())[:-20], {}, "压缩数据已损坏"),
    ("1 1:2\n-1 2:3\n", {}, "LIBSVM 格式"),
    ("1 1:2 2:1\n-1 2:3 oops\n", {}, "第 2 行的“oops”"),
    ("1 1:2 1:3\n-1 2:3\n", {}, "出现了两次"),
    ("1 1:2\n1 2:3\n", {}, "每行的第一项"),
    (ARFF + "3,c\n", {}, "不符合声明的类型"),
    (ARFF + "3\n", {}, "文件头声明了 2 列"),
    (ARFF.replace("numeric", "odd"), {}, "{a,b}"),
    ('{"u": 1, "y": 0}\n{"u" 2}\n', {}, "不是有效的 JSON"),
    (b"PAR1\x15" + bytes(40), {}, "Parquet"),
    (b"\xd0\xcf\x11\xe0" + bytes(600), {}, "工作簿"),
    ((HERE / "melons.xls").read_bytes(), {"sheet": 9}, "没有工作表“9”"),
    (saved(zip_of_csv), {}, "压缩包"),
    (saved(np.savez, X=X, y=Y)[:-30], {}, "已损坏"),
    (saved(np.savez, X=X, y=Y[:4]), {}, "形状"),
    (saved(np.savez, p=X, q=Y), {}, "没有 X 和 y"),
    (saved(np.savez, X_train=X, y_train=Y, X_test=X, y_test=Y), {}, "未读取 X_test、y_test"),
    (saved(savemat, {"X": X, "y": Y})[:-9], {}, "已损坏"),
    (b"MATLAB 7.3 MAT" + bytes(200), {}, "7.3 版"),
    (b"\0\0\x08\x01\0\0\0\x02\x01\x02", {}, "只有类标记"),
    (b"\0\0\x08\x03\0\0", {}, "IDX"),
]


def said(path, **options):
    with speaking("zh"):
        try:
            text = "\n".join(read_dataset(path, **options).summary)
        except InputError as error:
            text = str(error)
    text, own = text.replace(str(path), ""), path.read_bytes()
    assert [words for words in ENGLISH.findall(text) if words.encode() not in own] == [], text
    return text


@pytest.mark.parametrize("path", sorted((HERE / "faults").iterdir()), ids=lambda path: path.name)
@pytest.mark.parametrize("exact", [False, True])
def test_the_fault_files(path, exact):
    assert said(path, exact=exact).count("。")


@pytest.mark.parametrize(("content", "options", "wanted"), CASES, ids=range(len(CASES)))
def test_files_of_each_format(tmp_path, content, options, wanted):
    path = tmp_path / "data"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    assert wanted in said(path, **options)


def test_a_file_that_does_not_fit_the_model(read, tmp_path):
    schema, path = read(TABLE).schema, tmp_path / "new"
    path.write_text("u,w,label\n" + ROWS)
    assert "缺少模型需要的 1 列：v。" in said(path, like=schema)


def test_reading_threads_know_the_language():
    def job(_):
        assert threading.current_thread() is not threading.main_thread()
        return tr("standard input")

    with speaking("zh"):
        assert list(in_order(job, range(3), 2)) == ["标准输入"] * 3


def test_what_a_model_stores_is_the_same_in_both_languages(cli, monkeypatch):
    for lang in ("en", "zh"):
        typed = io.BufferedReader(io.BytesIO((TABLE + "1,2,c\n3,4,c\n").encode()))
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(typed))
        outcome = cli("train", "-", "--positive", "a", "-o", f"{lang}.npz", "--lang", lang)
    assert "已读取 标准输入" in outcome.err
    assert Path("zh.npz").read_bytes() == Path("en.npz").read_bytes()
    assert load_model("zh.npz").schema.classes == ["not a", "a"]
