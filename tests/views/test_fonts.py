"""Pictures show no boxes, whatever fonts are installed."""

import re
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from matplotlib import font_manager, get_data_path
from matplotlib.figure import Figure
from matplotlib.font_manager import FontEntry

from rosenblatt import InputError, Perceptron, plot, trace, train
from rosenblatt.views import fonts

BOOK = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
MELONS = pd.DataFrame(BOOK[0], columns=["密度", "含糖率"]).assign(好瓜=["是", "是", "否"])
BUNDLED = [f for f in font_manager.fontManager.ttflist if f.fname.startswith(get_data_path())]
needs_chinese = pytest.mark.skipif(not fonts.chinese_font(), reason="no Chinese font")
pytestmark = pytest.mark.filterwarnings("error:Glyph")


@pytest.fixture
def install(monkeypatch):
    """Leave only matplotlib's own fonts, and then add those that are given."""

    def only(*entries, unlisted=()):
        fonts._best_chinese.cache_clear()
        monkeypatch.setattr(font_manager, "findSystemFonts", lambda: unlisted)
        monkeypatch.setattr(font_manager.fontManager, "ttflist", [*BUNDLED, *entries])

    yield only
    fonts._best_chinese.cache_clear()


def words(path):
    """An SVG file has each of its texts in a comment."""
    return " | ".join(re.findall("<!-- (.*) -->", Path(path).read_text("utf-8")))


def has_chinese(text):
    return bool(re.search("[\u3000-\u9fff\uff00-\uffef]", text))


@pytest.mark.parametrize(
    ("command", "english"),
    [
        ("trace example:book", "Update 7"),
        ("check example:xor", "witness"),
        ("train example:iris --split 0.5", "Confusion matrix of 75 test rows"),
        ("train example:and --repeat 9", "number of updates"),
    ],
)
def test_without_a_font_a_picture_is_in_english(cli, install, command, english):
    install()
    outcome = cli(*command.split(), "--plot", "p.svg", "--lang", "zh")
    assert english in words("p.svg") and not has_chinese(words("p.svg"))
    assert outcome.err.count("Noto Sans CJK") == 1 and "图中改用英文" in outcome.err


def test_chinese_names_get_stand_ins(install, tmp_path, caplog):
    install()
    train(MELONS, plot=tmp_path / "p.svg")
    shown = words(tmp_path / "p.svg")
    assert not has_chinese(shown) and (shown.count("class A"), shown.count("feature 2")) == (3, 1)
    (remark,) = [record.message for record in caplog.records if record.levelname == "WARNING"]
    assert "feature 1 = 密度, feature 2 = 含糖率, class A = 否, class B = 是" in remark


@pytest.mark.parametrize("has_font", [False, pytest.param(True, marks=needs_chinese)])
def test_every_plot_function_takes_a_language(install, tmp_path, caplog, has_font):
    if not has_font:
        install()
    X, y = MELONS.iloc[:, :2], MELONS["好瓜"]
    fitted = Perceptron().fit(X, y)
    for draw, given in [
        (plot.plot_trace, [trace(X, y)]),
        (plot.plot_learning_curve, [trace(X, y)]),
        (plot.plot_learning_curve, [fitted]),
        (plot.plot_regions, [fitted, X, y]),
        (plot.plot_confusion, [fitted, X, y]),
    ]:
        caplog.clear()
        ax = draw(*given, ax=Figure().subplots(), lang="zh")
        ax.figure.savefig(tmp_path / "p.svg")
        assert has_chinese(ax.get_title() + ax.get_ylabel()) == has_font
        assert len(caplog.records) == (not has_font)


def test_an_error_stays_in_chinese(install, tmp_path):
    install()
    with pytest.raises(InputError, match="数值太小"):
        plot.save_plot(trace([[1e-305], [0]], [1, 0]), tmp_path / "p.png", "zh")


@needs_chinese
def test_any_font_with_chinese_is_found(install, tmp_path):
    real = fonts.chinese_font()
    (tmp_path / "damaged.ttf").write_bytes(bytes(10**6))
    useless = [
        FontEntry(str(tmp_path / "gone.ttf"), "SimHei"),
        FontEntry(str(tmp_path / "damaged.ttf"), "DengXian"),
        replace(real, name=".Hidden"),
    ]
    install(*useless)
    assert fonts.families() == ["DejaVu Sans"]
    install(*useless, unknown := replace(real, name="Another Song"))
    assert fonts.families() == ["DejaVu Sans", "Another Song"]
    install(unknown, replace(real, name="Microsoft YaHei"))
    assert fonts.families() == ["DejaVu Sans", "Microsoft YaHei"]
    install(unlisted=[str(tmp_path / "damaged.ttf"), real.fname])  # installed after matplotlib
    assert fonts.chinese_font().fname == real.fname


@needs_chinese
def test_a_font_without_a_normal_weight_is_used_quietly(install, tmp_path, caplog):
    install(replace(fonts.chinese_font(), name="Medium Hei", weight=500))
    train(MELONS, plot=tmp_path / "p.svg", lang="zh")
    assert "混淆矩阵（训练集 3 行）" in words(tmp_path / "p.svg") and "密度" in words(
        tmp_path / "p.svg"
    )
    assert [record.message for record in caplog.records if record.levelname == "WARNING"] == []
