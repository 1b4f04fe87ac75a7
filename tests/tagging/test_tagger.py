import copy
import pickle
import random
import threading
from itertools import pairwise

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score

from rosenblatt import InputError, Tagger, load_model, read_corpus, save_model
from rosenblatt.tagging import learner
from rosenblatt.tagging.evaluation import Evaluation

X, Y = read_corpus("example:tags")


def random_corpus(seed, tags, n=200, n_words=300):
    rng = random.Random(seed)
    X = [[f"w{rng.randrange(n_words)}" for _ in range(rng.randint(1, 9))] for _ in range(n)]
    return X, [rng.choices(tags, k=len(x)) for x in X]


def test_it_learns_and_tags_new_words_by_their_form_and_place():
    tagger = Tagger().fit(X, Y)
    assert tagger.predict(X) == Y
    assert tagger.predict_single(["The", "fox", "jumped", "."]) == ["DET", "NOUN", "VERB", "PUNCT"]
    assert tagger.predict([[], [""], []])[::2] == [[], []]
    assert tagger.predict([]) == []
    assert tagger.classes_.tolist() == ["ADJ", "ADP", "DET", "NOUN", "PRON", "PUNCT", "VERB"]
    assert (tagger.scheme_, tagger.stop_reason_) == (None, "clean pass")
    assert tagger.n_updates_ == sum(record["mistakes"] for record in tagger.history_)


def test_scikit_learns_tools():
    assert clone(Tagger(margin=3)).get_params()["margin"] == 3
    assert cross_val_score(Tagger(), X, Y, cv=3).min() > 0.6
    assert list(map(len, cross_val_predict(Tagger(), X, Y, cv=3))) == list(map(len, X))
    search = GridSearchCV(Tagger(), {"margin": [0, "auto"]}, cv=2).fit(X, Y)
    assert search.score(X, Y) > 0.9
    assert "Tagger" in search.best_estimator_._repr_html_()
    with pytest.raises(NotFittedError):
        clone(search.best_estimator_).predict(X)


def test_other_containers_and_integer_tags():
    codes = [np.array([len(tag) for tag in tags]) for tags in Y]
    tagger = Tagger().fit(map(np.array, X), np.array(codes, object))
    assert tagger.predict(map(tuple, X)) == [row.tolist() for row in codes]
    assert pickle.loads(pickle.dumps(tagger)).classes_.tolist() == [3, 4, 5]


def test_features_mean_what_they_do_in_crfsuite():
    token = {"w": "a", "up": True, "no": False, "n": np.float32(2), "d": {"k": ["u", "v"], "z": 3}}
    token |= {"s": {"q"}, "b": b"x"}
    meaning = {"w:a": 1, "up": 1, "n": 2, "d:k:u": 1, "d:k:v": 1, "d:z": 3, "s:q": 1, "b:x": 1}
    for same in token, meaning, [name for name, n in meaning.items() for _ in range(n)]:
        tagger = Tagger(max_iter=1, shuffle=False).fit([[same], [{}]], [["y"], ["x"]])
        assert {f: w for (f, tag), w in tagger.state_features_.items() if tag == "y"} == meaning


def test_code_for_sklearn_crfsuite_runs_and_is_told_what_has_no_effect(tmp_path):
    dicts = [[{"bias": 1.0, "word": word} for word in words] for words in X]
    crf = Tagger(algorithm="lbfgs", c1=0.1, c2=0.1, max_iterations=2, all_possible_transitions=True)
    with pytest.warns(UserWarning, match=r"ignores algorithm, c1, c2\.") as caught:
        crf.fit(dicts, Y)
    assert caught[0].filename == __file__
    quiet = Tagger(algorithm="ap", max_iterations=2, all_possible_states=True).fit(dicts, Y)
    plain = Tagger(max_iter=2).fit(dicts, Y)
    assert crf.state_features_ == quiet.state_features_ == plain.state_features_
    assert crf.size_ > 1000
    save_model(crf.set_params(c1=np.float64(0.5)), tmp_path / "m.npz")
    assert load_model(tmp_path / "m.npz").get_params() == clone(crf).get_params()
    with pytest.raises(InputError, match="'max_iterations' parameter must be"):
        Tagger(max_iterations=0).fit(dicts, Y)


def test_flat_dicts_and_lists_give_the_same_model():
    X, y = random_corpus(0, "abc")
    dicts = [[{"w": w, "long": len(w) > 3} for w in x] for x in X]
    lists = [[[f"w:{w}", *["long"] * (len(w) > 3)] for w in x] for x in X]
    first, second = Tagger().fit(dicts[:150], y[:150]), Tagger().fit(lists[:150], y[:150])
    assert first.state_features_ == second.state_features_
    assert first.predict(dicts) == first.predict(lists) == second.predict(dicts)


@pytest.mark.parametrize("token", [str, lambda w: (w, w[-1]), lambda w: {"w": w, "n": len(w) / 7}])
def test_training_goes_on_exactly_however_it_is_interrupted(token, tmp_path):
    X, y = random_corpus(1, "abc")
    X = [list(map(token, x)) for x in X]
    whole, stepped = Tagger(max_iter=4).fit(X, y), Tagger(max_iter=1).fit(X, y)
    save_model(stepped.partial_fit(X, y), tmp_path / "m.npz")
    stepped = load_model(tmp_path / "m.npz").partial_fit(X, y)
    stepped = pickle.loads(pickle.dumps(stepped)).partial_fit(X, y)
    assert stepped.state_features_ == whole.state_features_
    assert stepped.transition_features_ == whole.transition_features_
    assert list(map(stepped.predict_single, X)) == whole.predict(X)


def test_a_word_that_was_unknown_in_prediction_can_be_learnt():
    tagger = Tagger().fit([[("a", "x")]], [["A"]])
    assert tagger.predict([[("b", "z")]]) == [["A"]]
    before = copy.deepcopy(tagger)
    for _ in range(9):
        tagger.partial_fit([[("b", "z")], [("a", "x")]], [["B"], ["A"]])
    assert tagger.predict([[("b", "z")], [("a", "x")]]) == [["B"], ["A"]]
    assert {("word=b", "B"), ("column2=z", "B")} <= tagger.state_features_.keys()
    assert before.classes_.tolist() == ["A"]


def test_the_seed_decides_the_model():
    data = random_corpus(2, "abc")
    weights = [Tagger(random_state=seed).fit(*data).state_features_ for seed in (5, 5, 6)]
    assert weights[0] == weights[1] != weights[2]


def test_the_strongest_features():
    tagger = Tagger().fit(X, Y)
    weights = {name: w for (name, tag), w in tagger.state_features_.items() if tag == "VERB"}
    strongest = tagger.strongest_features(3)["VERB"]
    assert [w for _, w in strongest] == sorted(weights.values(), reverse=True)[:3]
    assert all(weights[name] == w for name, w in strongest)
    assert next(iter(tagger.transition_features_)) in {
        ("DET", "NOUN"),
        ("PRON", "VERB"),
        ("ADJ", "NOUN"),
    }


@pytest.mark.parametrize(
    ("tags", "scheme"),
    [
        ("B_LOC I_LOC O", "BIO"),
        ("B I O B", "BIO"),
        ("I-PER I-PER B-PER O I-LOC", "IOB1"),
        ("B-A M-A E-A O", "BMES"),
        ("B-A E-A S-B", "BIOES"),
        ("M B B M", None),  # benign and malignant
        ("S M L", None),
        ("I-A E-A O", None),
        ("B-A I-A PUNCT", None),
        ("O O", None),
    ],
)
def test_schemes_are_recognised(tags, scheme):
    tags = tags.split()
    assert Tagger().fit([["w"] * len(tags)], [tags]).scheme_ == scheme


def test_noisy_tags_are_repaired_and_no_prediction_is_illegal():
    X, y = random_corpus(3, ["O", "O", "B-A", "B-B", "I-A", "I-B"])

    def n_illegal(rows):
        pairs = (pair for tags in rows for pair in pairwise(["O", *tags]))
        return sum(b[0] == "I" and a[1:] != b[1:] for a, b in pairs)

    assert n_illegal(Tagger().fit(X, y).predict(X + random_corpus(4, "O")[0])) == 0
    assert n_illegal(Tagger(scheme=None).fit(X, y).predict(X)) > 0
    repaired = Tagger(scheme="BIO").fit([["a", "b", "c"]], [["O", "I-A", "I-A"]])
    assert repaired.predict([["a", "b", "c"]]) == [["O", "B-A", "I-A"]]


def test_a_stray_tag_that_hides_the_scheme_is_named(caplog):
    caplog.set_level("INFO", "rosenblatt")
    assert Tagger().fit([list("abcd")], [["B-A", "I-A", "O", "0"]]).scheme_ is None
    assert "mark spans, but not '0'" in caplog.text


def test_accents_may_be_separate_characters():
    tagger = Tagger().fit([["café"], ["cafe"]], [["A"], ["B"]])
    assert tagger.predict([["Cafe\u0301"], ["Cafe"]]) == [["A"], ["B"]]


def test_every_length_has_legal_tags():
    tagger = Tagger().fit([["a", "b"]], [["B-A", "E-A"]])
    assert tagger.predict([["a"], ["a", "b", "c"]]) == [["S-A"], ["B-A", "E-A", "S-A"]]


def test_spans_are_scored_as_conlleval_does():
    evaluation = Evaluation(True, {"a", "b"})
    true, said = "B-X I-X O I-Y I-Y B-X B-X S-Z", "B-X I-X I-Y B-Y I-Y B-X I-X O"
    evaluation.add_tags(list("abcdaaab"), true.split(), said.split())
    figures = evaluation.figures()
    assert (figures["precision"], figures["recall"], figures["f1"]) == (2 / 4, 2 / 5, 4 / 9)
    assert (figures["accuracy"], figures["n_unknown"], figures["unknown_accuracy"]) == (0.5, 2, 0)
    assert [(t["type"], t["support"], t["f1"]) for t in figures["per_type"]] == [
        ("X", 3, 2 / 5),
        ("Y", 1, 2 / 3),
        ("Z", 1, 0),
    ]


def test_hundreds_of_tags_and_a_very_long_sentence():
    words, tags = (np.char.add(c, np.arange(300).astype(str)).reshape(-1, 3).tolist() for c in "wT")
    assert Tagger().fit(words, tags).predict(words) == tags
    tagger = Tagger().fit([X[0] * 5000], [Y[0] * 5000])
    assert tagger.predict([X[0] * 30_000]) == [Y[0] * 30_000]


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (["the cat"], [["A", "B"]], r"X\[0\] is 'the cat', but it must be a list of tokens"),
        ([["a"]], ["A"], r"y\[0\] is 'A'"),
        ([["a"]], None, "y is None"),
        ([["a"], ["b"]], [["A"]], "X has 2 sentences, but y has 1"),
        ([["a"], ["b", "c"]], [["A"], ["A"]], r"X\[1\] has 2 tokens, but y\[1\] has 1"),
        ([[]], [[]], "no tokens"),
        ([["a", None]], [["A", "B"]], r"X\[0\]\[1\] is None.*a string"),
        ([["a", b"b"]], [["A", "B"]], "a string"),
        ([[("a", "b"), ("c",)]], [["A", "B"]], "a tuple of 2 strings"),
        ([[("a", "b"), "cd"]], [["A", "B"]], "a tuple of 2 strings"),
        ([[("a", 1)]], [["A"]], "a tuple of 2 strings"),
        ([[("a",) * 17]], [["A"]], "from 1 to 16"),
        ([[{"a": float("nan")}]], [["A"]], r"X\[0\]\[0\].*numbers up to"),
        ([[{"a": 10**400}]], [["A"]], "numbers up to"),
        ([[{"a": None}]], [["A"]], "a dict whose"),
        ([[{1: 1.0}]], [["A"]], "keys are strings"),
        ([[["a"], "b"]], [["A", "B"]], r"X\[0\]\[1\] is 'b'"),
        ([["a", "b"]], [["A", 1]], r"y\[0\]\[1\] is 1"),
        ([["a"]], [[["A"]]], "all strings or all integers"),
        ([["a"] * 2001], [range(2001)], "limit is 2,000"),
    ],
)
def test_bad_data_is_named_and_changes_nothing(X, y, message):
    tagger = Tagger().fit([["x"]], [["OLD"]])
    with pytest.raises(InputError, match=message):
        tagger.fit(X, y)
    assert tagger.predict([["x"]]) == [["OLD"]]


@pytest.mark.parametrize(
    "params",
    [{"max_iter": 0}, {"margin": -1}, {"margin": "big"}, {"scheme": "x"}, {"scheme": "BIO"}],
)
def test_bad_parameters(params):
    with pytest.raises(InputError, match=next(iter(params))):
        Tagger(**params).fit(X, Y)


def test_too_many_weights_are_refused(monkeypatch):
    tagger = Tagger().fit(X, Y)
    monkeypatch.setattr(learner, "MAX_WEIGHTS", 1000)
    with pytest.raises(InputError, match="Use fewer tags"):
        Tagger().fit(X, Y)
    with pytest.raises(InputError, match="shorter sentences"):
        tagger.predict([["a"] * 200])


def test_threads_train_and_predict_at_once():
    tagger, errors = Tagger().fit(X, Y), []

    def work(seed):
        try:
            for step in range(20):
                X, y = random_corpus(seed * 100 + step, [f"T{step}", "A"], 30, 10**6)
                if seed % 2:
                    tagger.partial_fit(X, y)
                assert list(map(len, tagger.predict(X))) == list(map(len, X))
        except Exception as error:
            errors.append(error)

    threads = [threading.Thread(target=work, args=[seed]) for seed in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert errors == []
    assert len(tagger.classes_) == 7 + 21
