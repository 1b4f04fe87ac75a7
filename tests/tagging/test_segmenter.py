import pickle
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.model_selection import cross_val_score

from rosenblatt import InputError, Segmenter, load_model, read_corpus, save_model
from rosenblatt.tagging.characters import KINDS, SPACE

X, _ = read_corpus("example:words", segment=True)
SIGNS = "我们学习感知机模型 \t\n\u3000aZé7７.,，'\u0301\u200d😀\U00020000\ud800\0"


@pytest.fixture(scope="module")
def trained():
    return Segmenter().fit(X)


def cutting_everywhere(**params):
    return Segmenter(**params).fit([list("我们学习12ab.,'感知机3,4")])


def test_it_learns_words(trained):
    assert trained.predict(list(map("".join, X))) == X
    assert trained.segment("老师喜欢感知机。") == ["老师", "喜欢", "感知机", "。"]
    assert trained.predict(["", " \n"]) == [[], []]
    assert Segmenter().fit(map(" ".join, X)).state_features_ == trained.state_features_
    assert cross_val_score(clone(trained), X, cv=3).mean() > 0.5


@given(st.lists(st.text(st.sampled_from(SIGNS)) | st.text(), max_size=4))
def test_the_words_join_back_to_the_text(trained, texts):
    for text, words in zip(texts, trained.predict(texts), strict=True):
        assert "".join(words) == "".join(text.split())
        assert [text[start:stop] for start, stop in trained.offsets(text)] == words
        assert all(word.split() == [word] for word in words)


def test_white_space_is_pythons():
    spaces = [code for code in range(sys.maxunicode + 1) if chr(code).isspace()]
    assert np.flatnonzero(KINDS == SPACE).tolist() == spaces


@pytest.mark.parametrize(
    "word",
    [
        "2024",
        "3.14",
        "１２．５",
        "1,000,000",
        "iPhone15",
        "ＡＢ",
        "café",
        "don't",
        "e\u0301a",
        "👩\u200d🔬",
    ],
)
def test_numbers_and_latin_words_stay_whole(word):
    assert cutting_everywhere().segment(f"我{word}们") == ["我", word, "们"]


def test_other_signs_are_left_to_the_model():
    assert cutting_everywhere().segment("3,4，123.a'") == [
        "3",
        ",",
        "4",
        "，",
        "123",
        ".",
        "a",
        "'",
    ]


def test_full_width_forms_are_the_same_to_the_model():
    segmenter = Segmenter().fit([["１月", "（", "２", "个"]])
    assert segmenter.segment("1月(2个") == ["1月", "(", "2", "个"]


@pytest.mark.parametrize(
    ("words", "text", "expected"),
    [
        (["感知", "感知机", "机学习"], "感知机学习", "感知机 学 习"),
        (["们学"], "我们 学们学", "我 们 学 们学"),
        (["AI", "C++"], "MAIL用AI和C++", "MAIL 用 AI 和 C++"),
        (["我们\n"], "我们我们", "我们 我们"),
    ],
)
def test_a_word_list_is_obeyed(words, text, expected):
    assert cutting_everywhere(user_words=words).segment(text) == expected.split()


def test_the_word_list_can_change_and_is_saved(tmp_path):
    segmenter = Segmenter().fit(X).set_params(user_words=["知"])
    assert segmenter.predict(["感知机", "我", "们"]) == [["感", "知", "机"], ["我"], ["们"]]
    segmenter.user_words.append("我们学习")
    save_model(segmenter, tmp_path / "m.npz")
    for copy in load_model(tmp_path / "m.npz"), pickle.loads(pickle.dumps(segmenter)):
        assert copy.segment("我们学习感知机") == ["我们学习", "感", "知", "机"]
        assert copy.set_params(user_words=None).segment("感知机") == ["感知机"]


def test_a_word_list_that_is_edited_and_set_again():
    segmenter = Segmenter(user_words=(words := ["知"])).fit(X)
    words[0] = "我们学习"
    assert segmenter.set_params(user_words=words).segment("我们学习") == ["我们学习"]


def test_partial_fit_goes_on():
    stepped = Segmenter(max_iter=1).fit(X).partial_fit(X)
    assert stepped.state_features_ == Segmenter(max_iter=2).fit(X).state_features_


def test_scores(trained):
    figures = trained.evaluate([["我们", "学习", "感知", "机"]])
    assert (figures["precision"], figures["recall"], figures["f1"]) == (2 / 3, 2 / 4, 4 / 7)
    assert (figures["accuracy"], figures["n_unknown"], figures["unknown_accuracy"]) == (5 / 7, 2, 0)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: s.predict("我们"), "`segment` takes one"),
        (lambda s: s.predict(["我", None]), r"X\[1\] is None"),
        (lambda s: clone(s).fit(["我们学习", "感知机"]), "no boundaries"),
        (lambda s: clone(s).fit([[]]), "no words"),
        (lambda s: clone(s).fit([["我", "们"]], [["B", "E"]]), "does not read y"),
        (lambda s: clone(s).fit([["我", 1]]), "list of words"),
        (lambda s: Segmenter(user_words="words.txt").fit(X), "must be a list"),
        (lambda s: Segmenter(user_words=["a b"]).fit(X), "no space inside"),
    ],
)
def test_bad_input(trained, call, message):
    with pytest.raises(InputError, match=message):
        call(trained)
