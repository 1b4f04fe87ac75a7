"""The compiled code against the plain rule, whose search tries every sequence of tags."""

import random
import re
from collections import Counter
from itertools import product

import numpy as np
import pytest

from rosenblatt import Segmenter, Tagger
from rosenblatt.engine import seeds
from rosenblatt.tagging.rule import score, structured_perceptron
from rosenblatt.tagging.viterbi import MANY_TAGS

# Each scheme's tags, and its legal sequences as a pattern, written apart from schemes.py.
SCHEMES = {
    None: ("a b c", ".*"),
    "BIO": ("B-X B-Y I-X I-Y O", r"(O |B-(.) (I-\2 )*)*"),
    "IOB1": ("B-X I-X I-Y O", r"(O |I-(.) ([BI]-\2 )*)*"),
    "BIOES": ("B-X E-X I-X O S-X S-Y", r"(O |S-. |B-(.) (I-\2 )*E-\2 )*"),
    "BILOU": ("B-X I-X L-X O U-X", r"(O |U-. |B-(.) (I-\2 )*L-\2 )*"),
    "BMES": ("B E M S", r"(S |B (M )*E )*"),
}


def sequences(tags, pattern, longest=4):
    """Return a function that lists the legal tags of a sentence, in alphabetical order."""
    every = {n: product(sorted(tags), repeat=n) for n in range(1, longest + 1)}
    legal = {
        n: [z for z in zs if re.fullmatch(pattern, " ".join(z) + " ")] for n, zs in every.items()
    }
    return lambda x: legal[len(x)]


def mean_weights(X, y, candidates, margin, orders):
    visits = [(X[i], tuple(y[i])) for order in orders for i in order]
    total = Counter()
    for w in structured_perceptron(visits, candidates, margin):
        total.update(w)
    return {key: value / len(visits) for key, value in total.items() if value}


def assert_same_weights(model, mean):
    states = {key: value for key, value in mean.items() if len(key) == 2}
    assert states
    assert model.state_features_ == pytest.approx(states, abs=1e-9)
    for pair, weight in model.transition_features_.items():
        assert weight == pytest.approx(mean.get(("transition", *pair), 0), abs=1e-9)


def random_sentence(rng, longest):
    values = [1.0, 1.0, 2.0, -0.5]
    length = rng.randint(1, longest)
    return [
        {f: rng.choice(values) for f in rng.sample("pqrstuv", rng.randint(0, 3))}
        for _ in range(length)
    ]


@pytest.mark.parametrize("margin", [0, 2.5])
@pytest.mark.parametrize(
    ("scheme", "tags", "pattern", "longest"),
    [(name, *rest, 4) for name, rest in SCHEMES.items()]
    + [(None, " ".join("abcdefghijklmnopq"[:k]), ".*", 2) for k in (7, 8, 9, 17)],
)
def test_the_weights_and_predictions_are_those_of_the_rule(scheme, tags, pattern, longest, margin):
    rng, tags = random.Random(f"{tags}{margin}"), tags.split()
    candidates = sequences(tags, pattern, longest)
    X = [random_sentence(rng, longest) for _ in range(25)]
    y = [rng.choice(candidates(x)) for x in X]
    for tag in tags:  # A rare one may not have come up.
        X.append([{"p": 1.0}] * longest)
        y.append(next(z for z in candidates(X[-1]) if tag in z))
    tagger = Tagger(max_iter=2, margin=margin, random_state=7).fit(X, y)
    assert tagger.scheme_ == scheme

    generator, orders = seeds.generator(7), [np.arange(len(X)) for _ in range(2)]
    for order in orders:
        seeds.shuffle(order, generator)
    mean = mean_weights(X, y, candidates, margin, orders)
    assert_same_weights(tagger, mean)
    new = [random_sentence(rng, longest) for _ in range(15)]
    for x, said in zip(new, tagger.predict(new), strict=True):
        assert tuple(said) in candidates(x)
        best = max(score(mean, x, z) for z in candidates(x))
        assert score(mean, x, tuple(said)) == pytest.approx(best, abs=1e-5)


@pytest.mark.parametrize("scheme", [None, "BIO"])
def test_pruning_the_search_of_many_tags_changes_nothing(scheme):
    rng, tags = (
        random.Random(0),
        [f"{letter}-{kind}" for letter in "BI" for kind in "abcdefghijklmnopq"],
    )
    assert len(tags) > MANY_TAGS
    candidates = sequences(tags, SCHEMES[scheme][1], longest=2)
    y = [(f"B-{tag[2]}", tag) for tag in tags] + [rng.choice(candidates("ab")) for _ in range(10)]
    # Small values let the transitions decide, and large ones let the search skip tags.
    X = [[{tag[2]: rng.choice([0.25, 4.0]), "bias": 0.5} for tag in z] for z in y]
    X += [random_sentence(rng, 2) for _ in range(40)]
    y += [rng.choice(candidates(x)) for x in X[len(y) :]]
    tagger = Tagger(max_iter=2, margin=0, shuffle=False, scheme=scheme).fit(X, y)
    mean = mean_weights(X, y, candidates, 0, [range(len(X))] * 2)
    assert_same_weights(tagger, mean)
    for x, said in zip(X[::4], tagger.predict(X[::4]), strict=True):
        best = max(score(mean, x, z) for z in candidates(x))
        assert score(mean, x, tuple(said)) == pytest.approx(best, abs=1e-5)


def test_the_bounds_for_pruning_follow_the_updates():
    """A pass makes its bounds anew, so passes of one sentence need no bound to be kept up."""
    rng, tags = random.Random(0), range(MANY_TAGS + 2)
    X = [[{"p": 0.25}] * len(tags)] + [random_sentence(rng, 12) for _ in range(200)]
    y = [tags] + [rng.choices(tags[:5], k=len(x)) for x in X[1:]]
    whole, stepped = Tagger(max_iter=1, margin=0, shuffle=False).fit(X, y), Tagger(margin=0)
    for x, z in zip(X, y, strict=True):
        stepped.partial_fit([x], [z])
    assert stepped.transition_features_ == whole.transition_features_


def grams(name, values, t, places):
    """The names of the features of token t, for each tuple of distances."""

    def part(d):
        value = values[t + d] if 0 <= t + d < len(values) else "<edge>"
        return f"{name}[{d:+}]={value}" if d else f"{name}={value}"

    return [" ".join(map(part, distances)) for distances in places]


ONE, THREE, FIVE = ([(d,) for d in range(-reach, reach + 1)] for reach in range(3))
PAIRS, TRIPLE, AROUND = [(d, d + 1) for d in range(-2, 2)], [(-1, 0, 1)], [(-1, 1)]
SHAPES = {
    "The": "Xx",
    "cat": "x",
    "McCoy": "XxXx",
    "3.14": "d.d",
    "naïve": "x",
    "猫": "猫",
    "北京": "aa",
}


def word_features(tokens, t):
    words = [token[0] for token in tokens]
    lower = [word.lower() for word in words]
    names = grams("word", words, t, ONE) + grams("lower", lower, t, FIVE + PAIRS + AROUND)
    names += grams("shape", [SHAPES[word] for word in words], t, THREE + TRIPLE)
    for n in 1, 2, 3:
        names += grams(f"prefix{n}", [word[:n] for word in lower], t, ONE)
    for n in 1, 2, 3, 4:
        names += grams(f"suffix{n}", [word[-n:] for word in lower], t, THREE if n == 3 else ONE)
    for c in range(1, len(tokens[0])):
        names += grams(f"column{c + 1}", [token[c] for token in tokens], t, FIVE + PAIRS + TRIPLE)
    return dict.fromkeys(names, 1.0)


@pytest.mark.parametrize("n_columns", [1, 3])
def test_words_have_the_features_that_the_manual_lists(n_columns):
    rng = random.Random(n_columns)
    X = [
        [
            (rng.choice(list(SHAPES)), *rng.choices("NV", k=n_columns - 1))
            for _ in range(rng.randint(1, 4))
        ]
        for _ in range(60)  # enough to make the hash table grow
    ]
    y = [rng.choices("ab", k=len(x)) for x in X]
    given = X if n_columns > 1 else [[word for (word,) in x] for x in X]
    tagger = Tagger(max_iter=2, shuffle=False).fit(given, y)
    plain = [[word_features(x, t) for t in range(len(x))] for x in X]
    assert tagger.margin_ == 1 + len(plain[0][0])
    mean = mean_weights(plain, y, sequences("ab", ".*"), tagger.margin_, [range(len(X))] * 2)
    assert_same_weights(tagger, mean)


def test_characters_have_the_features_that_the_manual_lists():
    rng, kinds = (
        random.Random(0),
        {"猫": "han", "三": "numeral", "年": "date", "7": "digit", "。": "other"},
    )
    cuts = {"S": [1], "BE": [2], "SS": [1, 1], "BMES": [3, 1], "SBE": [1, 2], "BEBE": [2, 2]}
    y = rng.choices(list(cuts), k=30)
    X = [["".join(rng.choices(list(kinds), k=n)) for n in cuts[tags]] for tags in y]
    plain = [
        [
            dict.fromkeys(
                grams("char", text, t, THREE + PAIRS + AROUND)
                + grams("kind", [kinds[c] for c in text], t, TRIPLE),
                1.0,
            )
            for t in range(len(text))
        ]
        for text in map("".join, X)
    ]
    wide = [[word.replace("7", "７") for word in words] for words in X]
    segmenter = Segmenter(max_iter=2, shuffle=False, margin=3).fit(wide)
    candidates = sequences("BEMS", SCHEMES["BMES"][1])
    assert_same_weights(segmenter, mean_weights(plain, y, candidates, 3, [range(len(X))] * 2))


def test_a_new_tag_joins_the_rule_where_it_first_appears():
    rng = random.Random(1)
    X = [random_sentence(rng, 3) for _ in range(30)]
    y = [rng.choices("bd" if i < 15 else "abcd", k=len(x)) for i, x in enumerate(X)]
    tagger = Tagger(shuffle=False, margin=1).partial_fit(X[:15], y[:15]).partial_fit(X[15:], y[15:])
    early, late = sequences("bd", ".*"), sequences("abcd", ".*")

    def candidates(x):
        return early(x) if any(x is other for other in X[:15]) else late(x)

    assert_same_weights(tagger, mean_weights(X, y, candidates, 1, [range(30)]))
