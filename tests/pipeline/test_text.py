"""Text columns, against scikit-learn's TF-IDF and through every source."""

import csv
import io
import json
import pickle
import unicodedata
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from rosenblatt import InputError, load_model, read_dataset, save_model, train
from rosenblatt.reading import limits
from rosenblatt.reading.reader import Options, Reader
from rosenblatt.reading.terms.strings import Strings
from rosenblatt.reading.terms.tokeniser import tokenise

TOKEN = r"[\u4e00-\u9fff]|[^\W\u4e00-\u9fff]+|[^\w\s]"
NEUTRAL = ["the", "Food", "was", "it", "送餐", "外卖", ",", "!", '"', "#tag", "12", "привет", "a_b"]
NEUTRAL += [f"w{k}" for k in range(200)]
TELLING = {"good": ["great", "好吃", "LOVELY"], "bad": ["awful", "难吃", "cold"]}


def reviews(n_rows, seed=0):
    random = np.random.default_rng(seed)
    labels = random.choice(list(TELLING), n_rows)
    texts = [
        " ".join(random.permutation([*random.choice(NEUTRAL, 6), random.choice(TELLING[label])]))
        for label in labels
    ]
    return pd.DataFrame({"review": texts, "label": labels})


def terms(*cells):
    parts = tokenise([Strings.of([cell]) for cell in cells])
    return [term for part in parts for term in part.terms.tolist()]


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr("rosenblatt.reading.opening.BLOCK_BYTES", 1 << 14)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Don’t STOP!!", ["don", "'", "t", "stop", "!", "!"]),
        ("很好吃，ＯＫ２", ["很", "好", "吃", ",", "ok2"]),
        ("Straße ΣΟΦΟΣ", ["strasse", "σοφοσ"]),
        ("नमस्ते दुनिया", ["नमस्ते", "दुनिया"]),
        ("กินข้าว", ["กิ", "น", "ข้", "า", "ว"]),
        ("ok👍\ufe0f\u3000\tb\u00adc", ["ok", "👍", "bc"]),
        ("\u0301 a", ["a"]),
        ("", []),
    ],
)
def test_tokens_in_many_scripts(text, tokens):
    bigrams = [f"{a} {b}" for a, b in pairwise(tokens)]
    assert terms(text) == tokens + bigrams


def test_composed_and_decomposed_letters_are_the_same():
    assert terms("Café が") == terms(unicodedata.normalize("NFD", "CAFÉ が"))
    assert terms("a b", "c") == ["a", "b", "a b", "c", "1:c"]


def test_counts_and_values_are_those_of_scikit_learn():
    old, new = reviews(1200), reviews(50, seed=1)
    options = {"token_pattern": TOKEN, "ngram_range": (1, 2)}
    data, counter = read_dataset(old), CountVectorizer(**options)
    counts = counter.fit_transform(old.review)
    order = [counter.vocabulary_[term] for term in data.schema.terms]
    assert len(order) == counts.shape[1] and not (counts[:, order] != data.X).nnz
    model = train(old)
    theirs = TfidfVectorizer(sublinear_tf=True, **options).fit(old.review).transform(new.review)
    expected = theirs[:, order] @ model.coef_[0] + model.intercept_
    assert_allclose(model.decision_function(new), expected, atol=1e-5)


def test_every_format_and_source_gives_the_same_model(tmp_path, small_blocks):
    frame = reviews(3000)
    frame.loc[::7, "review"] += '\nand a "second" line'
    frame.to_csv(tmp_path / "a.csv", index=False)
    frame.to_csv(tmp_path / "a.tsv", index=False, sep="\t")
    frame.to_csv(tmp_path / "gbk.csv", index=False, encoding="gb18030", quoting=csv.QUOTE_ALL)
    frame.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    frame.to_parquet(tmp_path / "a.parquet")
    expected = train(frame, no_shuffle=True)
    for source in [*tmp_path.iterdir(), frame.to_dict("records")]:
        model = train(source, no_shuffle=True)
        assert list(model.schema.names) == list(expected.schema.names)
        assert_array_equal(model.coef_, expected.coef_)
        assert_array_equal(model.decision_function(source), expected.decision_function(frame))
    streamed = train(tmp_path / "a.csv", no_shuffle=True, stream=True)
    assert_array_equal(streamed.coef_, expected.coef_)


def test_a_stream_in_many_chunks_and_a_cluster_learn_text(tmp_path, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("rosenblatt.reading.cache.CHUNK_BYTES", 1 << 17)
    monkeypatch.setattr("rosenblatt.training.sources.cluster.PART_BYTES", 1 << 15)
    monkeypatch.setattr("rosenblatt.training.sources.cluster.SHARD_BYTES", 1 << 16)
    frame = reviews(8000).assign(size=np.arange(8000) % 9 / 2, day="2024-01-31")
    frame.review = frame.review.str.replace('"', "")
    frame.to_csv(path := tmp_path / "a.csv", index=False)
    names = set(train(path).schema.names)
    for options in ({"stream": True}, {"workers": 2}):
        assert set(train(path, **options).schema.names) == names
        assert train(path, split=0.8, **options).report["test_accuracy"] > 0.99


def test_terms_are_learnt_from_the_training_rows_alone():
    frame = reviews(200)
    frame.review += [f" only{k}" for k in range(200)]
    assert sum(term.startswith("only") for term in train(frame, split=0.7).schema.terms) == 140


def test_stray_quotes_between_tabs_lose_no_row(small_blocks):
    texts = [
        '"Hi" she said to me',
        '"never closed at all',
        'five " inches of it',
        'it ends in one"',
    ]
    lines = [f"{'ab'[k % 2]}\t{texts[k % 4]} {k}\n" for k in range(2000)]
    for some in (lines[:40], lines):
        data = read_dataset(io.StringIO("".join(some)), carry=2)
        assert data.carried["x2"] == [line[2:-1] for line in some]
        assert not (read_dataset(io.StringIO("".join(some))).X != data.X).nnz


def test_text_works_beside_numbers_and_categories():
    frame, random = reviews(3000), np.random.default_rng(1)
    frame["size"], frame["shop"] = random.normal(50, 9, 3000), random.choice(["x", "y"], 3000)
    for k in range(10):
        frame[f"noise{k}"] = random.normal(size=3000)
    score = (frame.label == "good") * 2 - 1 + (frame["size"] - 50) / 9 + (frame.shop == "x") - 0.5
    assert train(frame.assign(label=score > 0), split=0.8).report["test_accuracy"] > 0.93


def test_a_word_may_mean_another_thing_in_another_column():
    pros, cons = reviews(2000), reviews(2000, seed=1)
    frame = pd.DataFrame({"pros": pros.review + " and so on", "cons": cons.review})
    frame = frame.assign(label=pros.label)[pros.label != cons.label]
    assert train(frame, split=0.8).report["test_accuracy"] > 0.95


def test_the_report_names_the_strongest_words_as_text(cli):
    frame = reviews(600)
    frame.loc[frame.label == "bad", "review"] += " \x1b[31m\u202e"
    frame.to_csv("a.csv", index=False)
    for outcome in (cli("train", "a.csv", "-o", "m.npz"), cli("inspect", "m.npz")):
        good = next(line for line in outcome.out.splitlines()[::-1] if line.startswith("good"))
        assert '"great"' in good and '"好吃"' in good and not {"\x1b", "\u202e"} & set(outcome.out)
    assert '"lovely"' in cli("inspect", "m.npz", "--json").json["strongest_words"]["good"]
    assert "text in review" in cli("export", "m.npz", "-o", "m.onnx").err


def test_short_texts_can_be_named(cli):
    frame = reviews(300).assign(size=1.5)
    frame.review = frame.label.map({"good": "great", "bad": "awful"}) + " " + frame.review.str[:2]
    assert train(frame, text="review").schema.texts == ["review"]
    assert train(reviews(300), categorical="review", keep="review").schema.categorical == ["review"]


def test_a_model_of_one_text_takes_bare_texts(tmp_path, small_blocks):
    model, texts = train(reviews(800)), ["great, I say, great", '"awful', "#cold", "it was 好吃"]
    expected = ["good", "bad", "bad", "good"]
    for given in (texts, pd.Series(texts), np.array(texts), [{"review": text} for text in texts]):
        assert model.predict(given).tolist() == expected
    for times in (1, 2000):
        (path := tmp_path / "lines.txt").write_text("\n".join(texts * times), encoding="utf-8")
        assert model.predict(path).tolist() == expected * times
        pd.DataFrame({"review": texts * times}).to_csv(path, index=False)
        assert model.predict(path).tolist() == expected * times
    assert len(model.predict([{"review": None}, {"review": "unheard of"}])) == 2
    with pytest.raises(InputError, match="Give it records"):
        model.predict(np.zeros((1, 3)))


def test_a_saved_model_predicts_the_same_and_goes_on(tmp_path):
    model, new = train(reviews(500)), reviews(100, seed=1)
    save_model(model, tmp_path / "m.npz")
    for copy in (load_model(tmp_path / "m.npz"), pickle.loads(pickle.dumps(model))):
        assert_array_equal(copy.predict_proba(new), model.predict_proba(new))
        assert copy.partial_fit(new).score(new) == 1
    assert train(new, from_=tmp_path / "m.npz").score(reviews(100, seed=2)) == 1
    assert "w" not in json.loads(json.dumps(model.report))


def test_words_past_the_limit_are_hashed(monkeypatch, tmp_path, small_blocks):
    monkeypatch.setattr(limits, "TERMS", 3000)
    frame = reviews(3000)
    frame.loc[:1500, "review"] = frame.review[:1501].str.replace("great|awful", "", regex=True)
    frame.to_csv(path := tmp_path / "a.csv", index=False)
    model = train(path)
    assert len(model.schema.terms) == 3000 and "great" not in model.schema.terms
    assert model.predict(["great", "awful"]).tolist() == ["good", "bad"]


def test_the_hash_is_the_one_of_the_format():
    def mixed(state, word, factor):
        state = (state ^ word) * factor % 2**64
        return state ^ state >> 32

    def plain(text, a=0x9E3779B97F4A7C15, b=0xD6E8FEB86659FD93):
        state = len(text) * b % 2**64
        for at in range(0, max(len(text), 16), 8):
            state = mixed(state, int.from_bytes(text[at : at + 8], "little"), a)
        return mixed(state, 0, b)

    words = ["好 吃 x"[: n % 6] * (n // 4) for n in range(60)]
    assert Strings.of(words).hashes().tolist() == [plain(word.encode()) for word in words]


@pytest.mark.parametrize("times", [1, 600])
def test_quotes_that_pair_up_by_chance_or_by_design(small_blocks, times):
    strays = ["so it goes on", '"it opens here and', "goes on and on", 'it closes right here"']
    designed = [
        "so it goes on",
        "it was fine\nPros:\tthe price",
        "goes on and on",
        "and on it goes",
    ]
    for texts, quoting in ((strays, csv.QUOTE_NONE), (designed, csv.QUOTE_MINIMAL)):
        frame = pd.DataFrame({"label": ["a", "b"] * 2 * times, "text": texts * times})
        quote = "|" if quoting == csv.QUOTE_NONE else '"'
        text = frame.to_csv(sep="\t", index=False, quoting=quoting, quotechar=quote)
        data = read_dataset(io.StringIO(text), text="text", carry="text")
        assert data.carried["text"] == texts * times


@pytest.mark.parametrize(
    ("content", "n_rows"),
    [
        ("Dear friend, it was great\n" * 30, 30),
        ("great\n\n-----\n# awful\n", 4),
        ('"great\nfood"\n"awful, cold"\nfine\n', 3),
        ("id,review\n1,great\n2,awful\n", 2),
        ("7,great\n8,awful\n9,cold\n10,fine\n", 4),
    ],
)
def test_predictions_line_up_with_a_file_of_texts(content, n_rows):
    model = train(reviews(300))
    if content.startswith("7"):
        model = train(io.StringIO(reviews(300).to_csv(header=False, index=False)))
    assert len(model.predict(io.StringIO(content))) == n_rows


def test_layouts_of_known_sets(cli):
    frame = reviews(400)[["label", "review"]].set_axis(["v1", "v2"], axis=1)
    frame.loc[5, "v2"], frame.loc[399, "v2"] = "# said the " + "x" * 50_000 + " 1 2", "Total"
    frame.assign(**{"": [None] * 398 + ["spilled over", None]}).to_csv("spam.csv", index=False)
    frame[["v2", "v1"]].to_csv("tweets.tsv", index=False, sep="\t")
    frame.astype("category").to_parquet("typed.parquet")
    for name in ("spam.csv", "tweets.tsv", "typed.parquet"):
        report = cli("train", name, "--json").json
        assert (report["label"], report["features"], report["n_rows"]) == ("v1", ["v2"], 400)


def test_classes_that_are_sentences_stay_the_label():
    issues = [f"the parcel number {k % 120} did not arrive" for k in range(3000)]
    frame = pd.DataFrame({"size": np.arange(3000) % 120 + 0.5, "sex": ["m", "f", "f"] * 1000})
    assert read_dataset(frame.assign(issue=issues)).schema.label == "issue"


def test_long_texts_come_in_batches_of_bounded_size(monkeypatch):
    for module in ("table", "formats.arrow"):
        monkeypatch.setattr(f"rosenblatt.reading.{module}.TEXT_IN_A_BATCH", 5000)
    for source in (reviews(1000), reviews(1000).to_dict("records")):
        sizes = [batch.n_rows for batch in Reader(source, Options()).batches()]
        assert sum(sizes) == 1000 and max(sizes) < 200
