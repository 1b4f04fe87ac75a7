"""Every message has its translation, and the right language is chosen."""

import ast
import gettext
import re
import runpy
import string
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from wcwidth import wcswidth

import rosenblatt
from rosenblatt.cli.main import COMMANDS
from rosenblatt.language import in_this_language, speaking, tr

TOOL = runpy.run_path(str(Path(__file__).parent.parent / "tools" / "catalogue.py"))
BOOK = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]


@pytest.fixture(scope="module")
def messages():
    """The English of each message in the source, and what the compiled catalogue makes of it."""
    catalogue = TOOL["updated"](TOOL["saved"]())
    assert [message.id for message in TOOL["untranslated"](catalogue)] == []
    with TOOL["PO"].with_suffix(".mo").open("rb") as file:
        compiled = gettext.GNUTranslations(file)
    found = []
    for message in list(catalogue)[1:]:
        if message.pluralizable:
            found.append((message.id[1], message.string[0], compiled.ngettext(*message.id, 2)))
        elif message.context:
            found.append(
                (message.id, message.string, compiled.pgettext(message.context, message.id))
            )
        else:
            found.append((message.id, message.string, compiled.gettext(message.id)))
    return found


def test_no_message_lacks_its_translation(messages):
    stale = [english for english, written, compiled in messages if written != compiled]
    assert stale == [], "Run python tools/catalogue.py"
    assert len(messages) == len(TOOL["saved"]())


def test_translations_keep_their_fields_formulas_and_options(messages):
    def parts(text):
        fields = {name for _, name, _, _ in string.Formatter().parse(text)} - {None}
        return fields, text.count("$"), set(re.findall(r"%\(\w+\)\w|--[a-z-]*[a-z]", text))

    assert [english for english, chinese, _ in messages if parts(english) != parts(chinese)] == []


def test_each_call_fills_the_fields_of_its_message():
    calls = [
        (file.name, node)
        for file in TOOL["SOURCE"].rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text("utf-8")))
        if isinstance(node, ast.Call) and ast.unparse(node.func) in ("tr", "trn")
    ]
    for name, call in calls:
        # The catalogue cannot hold a message that is put together while the program runs.
        assert not isinstance(call.args[0], ast.JoinedStr | ast.BinOp), (name, call.lineno)
        given = {keyword.arg for keyword in call.keywords}
        for text in call.args if given and None not in given else []:
            fields = re.findall(
                r"(?<!\{)\{(\w+)", text.value if isinstance(text, ast.Constant) else ""
            )
            assert set(fields) <= given, (name, call.lineno)
    assert len(calls) > 50


@pytest.mark.parametrize(
    ("words", "variables", "is_terminal", "chinese"),
    [
        (["trace", "example:book"], {}, True, False),
        (["trace", "example:book", "--lang", "zh"], {}, False, True),
        (["trace", "--lang=zh", "example:book"], {"ROSENBLATT_LANG": "en"}, False, True),
        (["--lang", "zh", "trace", "example:book"], {}, False, True),
        (["trace", "example:book"], {"ROSENBLATT_LANG": "zh_CN"}, False, True),
        (["trace", "example:book", "--lang", "en"], {"ROSENBLATT_LANG": "zh"}, False, False),
        (["trace", "example:book"], {"LANG": "zh_CN.UTF-8"}, True, True),
        (["trace", "example:book"], {"LANG": "zh_CN.UTF-8"}, False, False),
        (["trace", "example:book"], {"LANG": "zh_CN.UTF-8", "LC_ALL": "C"}, True, False),
        (["trace", "example:book"], {"LANG": "zh_CN", "ROSENBLATT_LANG": "en"}, True, False),
    ],
)
def test_the_choice_of_language(cli, monkeypatch, words, variables, is_terminal, chinese):
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES"):
        monkeypatch.delenv(name, raising=False)
    for name, value in ({"LANG": "en_GB.UTF-8"} | variables).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: is_terminal)
    assert ("经过 7 次更新后收敛" if chinese else "Converged after 7 updates") in cli(*words).out


def test_python_follows_the_variable_unless_lang_is_given(monkeypatch):
    result = rosenblatt.trace(*BOOK)
    monkeypatch.setenv("ROSENBLATT_LANG", "zh")
    assert "误分类点" in result._repr_html_() and "误分类点" in result.render()
    assert "misclassified" in result.render(lang="en")
    with pytest.raises(rosenblatt.InputError, match="不支持语言"):
        result.render(lang="fr")


def test_another_thread_is_told_the_language():
    with speaking("zh"), ThreadPoolExecutor(1) as pool:
        assert pool.submit(in_this_language(tr), "Interrupted.").result() == "已中断。"


@pytest.mark.parametrize("command", COMMANDS)
def test_chinese_help_fits_the_terminal(cli, monkeypatch, command):
    monkeypatch.setenv("COLUMNS", "80")
    out = cli(command, "--help", "--lang", "zh").out
    assert out.startswith("用法：")
    assert max(wcswidth(line) for line in out.splitlines() if not line.isascii()) <= 80
