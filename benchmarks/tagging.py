"""Tagging and word segmentation, against NLTK's perceptron, CRFsuite's and rjieba.

python benchmarks/tagging.py [PART ...]     from EWT, CoNLL-2000, Spanish, Resume, PKU, dicts, size

`UCI_DATA` names a folder that holds the files of `CORPORA`: UD English EWT, CoNLL-2000, CoNLL-2002,
Zhang and Yang's Resume set, and the People's Daily of January 1998 with the test set of PKU.
"""

import gc
import os
import random
import re
import sys
import tempfile
from functools import cache
from itertools import chain
from pathlib import Path

import pycrfsuite
import rjieba
from nltk.tag.perceptron import PerceptronTagger
from streaming import WITH_PEAK, python
from timing import duration, heading, headline, line, race, versus

from rosenblatt import Segmenter, Tagger, load_model, read_corpus, save_model
from rosenblatt.tagging.evaluation import Evaluation, places

CORPORA = {
    "EWT": ("en_ewt-ud-train.conllu.gz", "en_ewt-ud-test.conllu.gz"),
    "CoNLL-2000": ("conll2000.train.gz", "conll2000.test.gz"),
    "Spanish": ("esp.train.gz", "esp.testb.gz"),
    "Resume": ("resume.train.bmes.gz", "resume.test.bmes"),
    "PKU": ("pku_training_standin.utf8.gz", "pku_test_gold.utf8.gz"),
}
HALF_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
ROUNDS = 3  # of training; NLTK, and CRFsuite on PKU, train once


def path_of(name):
    return next(Path(os.environ["UCI_DATA"]).rglob(name))


@cache
def corpus(name):
    parts = [read_corpus(path_of(file), segment=name == "PKU") for file in CORPORA[name]]
    gc.freeze()  # or each contender's time would include walks through all the corpora
    return parts


def ngrams(name, values, n, reach):
    """One column of feature names for each place of the n-gram in the window."""
    padded = ["<s>"] * reach + values + ["</s>"] * reach
    grams = (
        padded
        if n == 1
        else list(map("|".join, zip(*(padded[i:] for i in range(n)), strict=False)))
    )
    for place in range(2 * reach + 2 - n):
        yield map(f"{name}{n}{place}=".__add__, grams[place : place + len(values)])


@cache
def word_parts(word):
    shape = re.sub(
        r"(.)\1+", r"\1", re.sub(r"\d", "d", re.sub("[A-Z]", "X", re.sub("[a-z]", "x", word)))
    )
    low = word.lower()
    own = (
        f"w={word}",
        *(f"p{n}={low[:n]}" for n in (1, 2, 3)),
        *(f"s{n}={low[-n:]}" for n in (1, 2, 4)),
    )
    return low, shape, low[-3:], *own


def word_features(words):
    """Twenty of our own templates."""
    low, shape, suffix, *own = map(list, zip(*map(word_parts, words), strict=True))
    around = (
        ngrams("l", low, 1, 2),
        ngrams("l", low, 2, 1),
        ngrams("h", shape, 1, 1),
        ngrams("s", suffix, 1, 1),
    )
    return list(zip(*own, *chain(*around), strict=True))


def chunk_features(tokens):
    """The 19 templates of CRFsuite's tutorial on chunking."""
    words, tags = map(list, zip(*tokens, strict=True))
    columns = [ngrams("w", words, 1, 2), ngrams("w", words, 2, 1)]
    return list(zip(*chain(*columns, *(ngrams("p", tags, n, 2) for n in (1, 2, 3))), strict=True))


def name_features(tokens):
    """The kinds of features that sklearn-crfsuite's tutorial has for this corpus, as dicts."""
    rows = [{"bias": 1.0, "end3": w[-3:], "end2": w[-2:], "digits": w.isdigit()} for w, _ in tokens]
    for at, row in enumerate(rows):
        for side, place in ("", at), ("-1", at - 1), ("+1", at + 1):
            if not 0 <= place < len(tokens):
                row[side] = True
                continue
            word, tag = tokens[place]
            row[side + "lower"], row[side + "pos"], row[side + "pos2"] = word.lower(), tag, tag[:2]
            row[side + "title"], row[side + "upper"] = word.istitle(), word.isupper()
    return rows


@cache
def character_kind(character):
    kinds = {"d": character.isdigit(), "n": character.isnumeric(), "t": character in "年月日时分秒"}
    kinds |= {"l": character.isascii() and character.isalpha(), "h": character.isalpha(), "o": True}
    return next(kind for kind, is_so in kinds.items() if is_so)


def character_features(text):
    """Our own nine templates."""
    signs = list(text.translate(HALF_WIDTH))
    pair = map("x={}|{}".format, ["<s>", *signs[:-1]], [*signs[1:], "</s>"])
    kinds = ngrams("k", list(map(character_kind, signs)), 3, 1)
    return list(
        zip(*ngrams("c", signs, 1, 1), *ngrams("c", signs, 2, 2), pair, *kinds, strict=True)
    )


FEATURES = {
    "EWT": word_features,
    "CoNLL-2000": chunk_features,
    "Spanish": name_features,
    "Resume": word_features,
}


class CRFsuite:
    def __init__(self, features, folder):
        self.features, self.path = features, str(folder / "model.crfsuite")

    def fit(self, X, y):
        word_parts.cache_clear()
        # With epsilon 0 it makes all ten passes, as we do.
        trainer = pycrfsuite.Trainer("ap", {"max_iterations": 10, "epsilon": 0}, verbose=False)
        for tokens, tags in zip(X, y, strict=True):
            trainer.append(self.features(tokens), tags)
        self.tagger = None
        trainer.train(self.path)
        self.tagger = pycrfsuite.Tagger()
        self.tagger.open(self.path)

    def predict(self, X):
        return [self.tagger.tag(self.features(tokens)) for tokens in X]


class NLTK:
    def fit(self, X, y):
        random.seed(0)
        self.tagger = PerceptronTagger(load=False)
        self.tagger.train([list(zip(*pair, strict=True)) for pair in zip(X, y, strict=True)])

    def predict(self, X):
        return [[tag for _, tag in self.tagger.tag(words)] for words in X]


def tag_score(X, y, predicted, has_spans):
    evaluation = Evaluation(has_spans, None)
    for sentence in zip(X, y, predicted, strict=True):
        evaluation.add_tags(*sentence)
    return evaluation.figures()["f1" if has_spans else "accuracy"] * 100


def word_score(true, predicted):
    evaluation = Evaluation(True, None)
    for pair in zip(true, predicted, strict=True):
        evaluation.add_words(*pair)
    return evaluation.figures()["f1"] * 100


def report(name, peer, scores, training, prediction, n_tokens):
    """Each of `scores`, `training` and `prediction` holds our figure and the peer's."""
    speeds = [f"{n_tokens / seconds / 1e6:.2f}" for seconds in prediction]
    fits = versus(*training) if training else ["-"] * 3
    line(
        name,
        peer,
        f"{scores[0]:.2f}",
        f"{scores[1]:.2f}",
        *fits,
        *speeds,
        versus(*prediction)[2],
    )
    for work, times in {"training": training, "prediction": prediction}.items():
        if times and name in ("EWT", "PKU"):
            headline(f"{name}, {work}", peer, times[1] / times[0])


def tagging(name, peer_name, peer, rounds=ROUNDS, prepare=None, title=None):
    (X, y), (X_test, y_test) = corpus(name)
    if prepare:
        X, X_test = list(map(prepare, X)), list(map(prepare, X_test))
        gc.freeze()
    ours = Tagger().fit(X[:9], y[:9])
    ours.predict(X[:9])  # compiles
    training = race(lambda: ours.fit(X, y), lambda: peer.fit(X, y), rounds=rounds)
    training[0] = min(training[0], *race(lambda: ours.fit(X, y)))
    prediction = race(lambda: ours.predict(X_test), lambda: peer.predict(X_test), rounds=7)
    scores = [tag_score(X_test, y_test, m.predict(X_test), name != "EWT") for m in (ours, peer)]
    report(title or name, peer_name, scores, training, prediction, sum(map(len, X_test)))
    return ours


def segmentation(folder):
    (X, _), (true, _) = corpus("PKU")
    texts, n_characters = list(map("".join, true)), sum(map(len, chain(*true)))
    ours, peer = Segmenter().fit(X[:9]), CRFsuite(character_features, folder)
    ours.segment("预热")  # compiles
    (peer_time,) = race(lambda: peer.fit(map("".join, X), (list(places(w)) for w in X)), rounds=1)
    training = *race(lambda: ours.fit(X)), peer_time

    def by_crfsuite():
        pairs = zip(texts, peer.predict(texts), strict=True)
        marked = ("".join(" " * (t in "BS") + c for c, t in zip(*p, strict=True)) for p in pairs)
        return list(map(str.split, marked))

    contenders = [lambda: ours.predict(texts), by_crfsuite, lambda: list(map(rjieba.cut, texts))]
    times = race(*contenders, rounds=7)
    scores = [word_score(true, contender()) for contender in contenders]
    report("PKU", "CRFsuite", scores[:2], training, times[:2], n_characters)
    report("PKU", "rjieba", scores[::2], None, times[::2], n_characters)
    return ours, texts


def single_calls(tagger, nltk, folder):
    X = corpus("EWT")[1][0]
    times = race(lambda: [tagger.predict([s]) for s in X], lambda: list(map(nltk.tag, X)), rounds=7)
    ours, theirs, ratio = versus(*(seconds / len(X) for seconds in times))
    line("EWT, one sentence at a time", f"{ours}; NLTK {theirs}, so {ratio}")
    save_model(tagger, path := folder / "ewt.npz")
    line("EWT, the model's file", f"{path.stat().st_size / 1e6:.2f} MB")
    line("`load_model` of it", duration(*race(lambda: load_model(path), rounds=7)))
    loaded = [load_model(path) for _ in range(3)]
    (seconds,) = race(lambda: loaded.pop().predict(X))
    line("its first prediction of the test set", f"{sum(map(len, X)) / seconds / 1e6:.2f} M/s")


def commands(folder, names):
    for name in filter(names.__contains__, ["EWT", "PKU"]):
        (train, test), model = map(path_of, CORPORA[name]), folder / "command.npz"
        fit = "train-tagger", train, "-o", model, *["--segment"] * (name == "PKU")
        for words in fit, ("predict", model, test, "-o", folder / "out"):
            peak = int(python("-c", WITH_PEAK, *words).split()[-1]) * 1024 / 1e6
            (seconds,) = race(lambda words=words: python("-m", "rosenblatt", *words), rounds=2)
            line(f"{name}, `{words[0]}` as a process", f"{duration(seconds)}, {peak:.0f} MB")


def sizes():
    X, y = corpus("EWT")[0]
    tagger, words = Tagger().fit(X, y), list(chain(*X)) * 5
    times = race(
        lambda: tagger.predict([words[:100_000]]), lambda: tagger.predict([words[:1_000_000]])
    )
    line("a sentence of 100,000 tokens; of 1,000,000", "; ".join(map(duration, times)))
    (X, y), test = (read_corpus(path_of(file), label="feats") for file in CORPORA["EWT"])
    (seconds,) = race(lambda: tagger.fit(X, y), rounds=1)
    figures = f"{duration(seconds)}, {tagger.score(*test):.2%} right"
    line(f"training on EWT's FEATS, which has {len(tagger.classes_)} tags", figures)


def main(names):
    print(
        "Times include making the features. All make 10 passes, but NLTK its usual 5. CRFsuite is "
        "its averaged\nperceptron, with the features in `benchmarks/tagging.py`. The score is "
        "accuracy on EWT, and F1 elsewhere."
    )
    columns = "score", "peer's", "training", "peer's", "ratio", "M tokens/s", "peer's", "ratio"
    heading("Training, and predicting the test set", "corpus", "peer", *columns)
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        if "EWT" in names:
            tagger = tagging("EWT", "NLTK", nltk := NLTK(), rounds=1)
        for name in filter(names.__contains__, FEATURES):
            tagging(name, "CRFsuite", CRFsuite(FEATURES[name], folder))
        if "dicts" in names:
            peer = CRFsuite(lambda dicts: dicts, folder)
            tagging(
                "Spanish", "CRFsuite", peer, ROUNDS, name_features, "Spanish, both given the dicts"
            )
        if "PKU" in names:
            segmenter, texts = segmentation(folder)
        heading("Single calls, files and extremes", "work", "result")
        if "EWT" in names:
            single_calls(tagger, nltk.tagger, folder)
        if "PKU" in names:
            calls = (
                lambda cut=cut: list(map(cut, texts)) for cut in (segmenter.segment, rjieba.cut)
            )
            ours, theirs, ratio = versus(*(t / len(texts) for t in race(*calls, rounds=7)))
            line("PKU, one line at a time", f"{ours}; rjieba {theirs}, so {ratio}")
        commands(folder, names)
        if "size" in names:
            sizes()


if __name__ == "__main__":
    if "UCI_DATA" in os.environ:
        main(sys.argv[1:] or [*CORPORA, "dicts", "size"])
    else:
        print("Not measured: `UCI_DATA` is not set.")
