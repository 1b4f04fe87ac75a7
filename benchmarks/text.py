"""Text from a file to a saved model, and to predictions, against scikit-learn and fastText.

`UCI_DATA` names a folder that holds sms.tsv.gz (Almeida and Gómez Hidalgo, 2011), waimai_10k.csv.gz
(SophonPlus) and ag_news_test.csv.gz (Zhang, Zhao and LeCun, 2015).
"""

import csv
import os
import re
import sys
import tempfile
from functools import partial
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from timing import WITH_PEAK, duration, heading, headline, line, python, race

FOLDER = Path(os.environ.get("UCI_DATA", "data"))
TOKEN = r"[\u4e00-\u9fff]|[^\W\u4e00-\u9fff]+|[^\w\s]"  # ours, for English and Chinese
MEGABYTES = 100
PIPELINE = "TF-IDF and `LinearSVC`"
FASTTEXT = """
import fasttext, sys
model = fasttext.train_supervised(sys.argv[1], wordNgrams=2, epoch=5, thread=2, dim=10, verbose=0)
model.save_model(sys.argv[2])
"""


def read_sets():
    def read(name, **options):
        return pd.read_csv(next(FOLDER.rglob(name)), **options)

    names = ["label", "text"]
    sms = read("sms.tsv.gz", sep="\t", names=names, quoting=csv.QUOTE_NONE)
    reviews = read("waimai_10k.csv.gz", names=names, header=0)
    news = read("ag_news_test.csv.gz", names=["label", "title", "text"])
    return {"SMS": sms, "waimai": reviews, "AG News": news}


def joined(frame):
    return frame.title + " " + frame.text if "title" in frame else frame.text


def pipeline():
    words = TfidfVectorizer(token_pattern=TOKEN, ngram_range=(1, 2), sublinear_tf=True)
    return make_pipeline(words, LinearSVC(dual=True))  # The primal is slow on the large file.


def accuracy(sets):
    import rosenblatt

    heading("5-fold accuracy", "", *sets, "mean")
    for name, fit in {
        "`train`": lambda old, new: rosenblatt.train(old).score(new),
        PIPELINE: lambda old, new: (
            pipeline().fit(joined(old), old.label).score(joined(new), new.label)
        ),
    }.items():
        means = []
        for frame in sets.values():
            folds = StratifiedKFold(5, shuffle=True, random_state=0).split(frame, frame.label)
            means.append(100 * np.mean([fit(frame.iloc[a], frame.iloc[b]) for a, b in folds]))
        line(name, *(f"{mean:.2f}" for mean in [*means, np.mean(means)]))


def write_files(sets, folder):
    """All the sets in one file, again and again: as CSV, and in tokens for fastText."""
    parts = [
        pd.DataFrame({"label": name[0] + frame.label.astype(str), "text": joined(frame)})
        for name, frame in sets.items()
    ]
    once = pd.concat(parts).sample(frac=1, random_state=0)
    rows = once.to_csv(index=False, header=False, lineterminator="\n").encode()
    times = round(MEGABYTES * 1e6 / len(rows))
    (folder / "text.csv").write_bytes(b"label,text\n" + rows * times)
    tokens = (" ".join(re.findall(TOKEN, text.lower())) for text in once.text)
    lines = "".join(f"__label__{a} {b}\n" for a, b in zip(once.label, tokens, strict=True))
    (folder / "text.txt").write_bytes(lines.encode() * times)
    return len(once) * times


def speed(sets, folder):
    n_rows, data, model = write_files(sets, folder), folder / "text.csv", folder / "model.npz"
    train, out = ["train", data, "-o", model], folder / "out.csv"
    predict = ["predict", model, data, "-o", out]
    peaks = [python("-c", WITH_PEAK, *words).split()[-1] for words in (train, predict)]  # compiles
    ours = race(*(partial(python, "-m", "rosenblatt", *words) for words in (train, predict)))
    peers = race(
        partial(python, __file__, "train", data, folder / "model.pickle"),
        partial(python, "-c", FASTTEXT, folder / "text.txt", folder / "model.bin"),
        partial(python, __file__, "predict", data, folder / "model.pickle", out),
        rounds=1,
    )
    title = f"{data.stat().st_size / 1e6:.0f} MB: {n_rows:,} rows of 8 classes, as whole processes"
    heading(title, "work", "rosenblatt", "its peak memory", "peer", "its time", "ratio")
    works = [(0, PIPELINE), (0, "fastText"), (1, PIPELINE)]
    for (step, peer), theirs in zip(works, peers, strict=True):
        work, ratio = ("training on text", "predicting text")[step], theirs / ours[step]
        memory = f"{int(peaks[step]) * 1024 / 1e6:.0f} MB"
        line(work, duration(ours[step]), memory, peer, duration(theirs), f"{ratio:.1f}×")
        headline(work, peer, ratio)
    print(
        "\nThe file is the three sets, repeated. fastText gets it already in tokens, and runs with"
    )
    print("bigrams, 5 epochs, 2 threads and 10 dimensions, as in its paper.")


def run_peer(job, data, model, out=None):
    frame = pd.read_csv(data, engine="pyarrow")
    if job == "train":
        joblib.dump(pipeline().fit(frame.text, frame.label), model)
    else:
        pd.DataFrame({"prediction": joblib.load(model).predict(frame.text)}).to_csv(
            out, index=False
        )


def main():
    sets = read_sets()
    accuracy(sets)
    with tempfile.TemporaryDirectory() as name:
        speed(sets, Path(name))


if __name__ == "__main__":
    run_peer(*sys.argv[1:]) if sys.argv[1:] else main()
