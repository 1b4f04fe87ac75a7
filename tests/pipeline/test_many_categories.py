"""Columns with more categories than can each have a weight."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from rosenblatt import InputError, load_model, read_dataset, train
from rosenblatt.export import export_onnx
from rosenblatt.reading import limits


def clicks(n_rows, seed=0, n_sites=3000):
    """A site with an even number gets clicks. One row in ten is of a new site, which gets none."""
    random = np.random.default_rng(seed)
    sites, is_new = random.integers(n_sites, size=n_rows), random.random(n_rows) < 0.1
    sites[is_new] = 10**6 * (seed + 1) + np.arange(is_new.sum())
    return pd.DataFrame(
        {
            "click": ((sites % 2 == 0) & ~is_new) * 1,
            "site": sites,
            "code": [f"{site * 2654435761 % 2**32:08x}" for site in sites.tolist()],
            "device": random.choice(["phone", "PC", "pc", None], n_rows),
        }
    )


def test_hexadecimal_codes_are_found_and_integers_are_named():
    old, new = clicks(30_000), clicks(2000, seed=1)
    found = train(old.drop(columns="site"))
    named = train(old.drop(columns="code"), categorical="site")
    assert list(found.schema.pooled) == ["code"] and list(named.schema.pooled) == ["site"]
    assert found.schema.categories == {"device": found.schema.categories["device"][:2]}
    assert len(found.schema.pooled["code"]) == (old.site.value_counts() > 1).sum()
    assert found.score(new) > 0.99 and named.score(new) > 0.99
    assert named.coef_[0, list(named.schema.names).index("site=(rare)")] < 0
    # pandas turns whole numbers into floats when one is missing.
    assert_array_equal(named.predict(new.astype({"site": float})), named.predict(new))
    assert_array_equal(named.predict(new[:50].to_dict("records")), named.predict(new[:50]))


def test_every_source_gives_the_same_model(tmp_path):
    frame = clicks(60_000).drop(columns="site")
    frame.loc[::11, "code"] = None
    frame.to_csv(tmp_path / "a.csv", index=False, na_rep="NA")
    frame.to_parquet(tmp_path / "a.parquet")
    expected = train(frame, no_shuffle=True)
    for path in tmp_path.iterdir():
        for stream in (False, True):
            model = train(path, no_shuffle=True, stream=stream)
            assert_array_equal(model.coef_, expected.coef_)
    assert "code=(missing)" in expected.schema.names and expected.report["n_filled"] > 10_000


def test_a_cluster_finds_the_same_categories(tmp_path, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("rosenblatt.training.sources.cluster.PART_BYTES", 1 << 17)
    monkeypatch.setattr("rosenblatt.training.sources.cluster.SHARD_BYTES", 1 << 18)
    clicks(40_000).drop(columns="site").to_csv(path := tmp_path / "a.csv", index=False)
    model = train(path, workers=2)
    assert set(model.schema.names) == set(train(path).schema.names)
    assert model.score(clicks(2000, seed=1)) > 0.99


def test_identifiers_are_left_out_unless_they_repeat():
    frame = clicks(60_000, n_sites=20_000).rename(columns={"code": "user_id"})
    frame["order"] = [f"o{k}" for k in range(len(frame))]
    frame["site"] = np.arange(len(frame)) * 7
    data = read_dataset(frame, categorical="site")
    assert data.features == ["user_id", "device"] and "site, order (identifier)" in data.summary[0]
    assert "order" in read_dataset(frame, keep="order").features


def test_categories_past_the_limit_are_hashed(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "TERMS", 2500)
    model = train(clicks(40_000).drop(columns="site"), output=tmp_path / "m.npz")
    assert len(model.schema.pooled["code"]) <= 2500
    monkeypatch.undo()
    assert load_model(tmp_path / "m.npz").score(clicks(2000, seed=1)) > 0.97
    with pytest.raises(InputError, match="hashed categories in code"):
        export_onnx(model, tmp_path / "m.onnx")


@pytest.mark.parametrize("algorithm", ["auto", "kernel"])
def test_onnx_runtime_pools_as_we_do(tmp_path, algorithm):
    from runtime import session

    old, new = (
        clicks(n, seed, 1200).assign(size=np.arange(n) % 7 / 2) for n, seed in ((4000, 0), (300, 1))
    )
    old.loc[::9, "code"] = new.loc[::9, "code"] = "?"
    model = train(old, categorical="site", algorithm=algorithm, epochs=2)
    export_onnx(model, tmp_path / "m.onnx")
    words = new.astype({"site": float}).fillna("").astype(str)
    inputs = {name: words[name].to_numpy(object) for name in ("site", "code", "device")}
    labels, shares = session(str(tmp_path / "m.onnx")).run(
        None, inputs | {"size": new["size"].to_numpy()}
    )
    assert_array_equal(labels, model.predict(new))
    assert_allclose(shares, model.predict_proba(new), atol=1e-4)


def test_a_table_like_the_titanic_needs_no_options(cli):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"PassengerId": range(1, 401), "Survived": random.integers(2, size=400)})
    frame["Name"] = [f"Smith, Mr. John the {k}th" for k in range(400)]
    frame["Sex"] = np.where(frame.Survived ^ (random.random(400) < 0.2), "female", "male")
    frame["Ticket"] = [
        f"PC {n}" if n % 4 == 0 else n + 1000 for n in random.integers(500, size=400)
    ]
    frame["Cabin"] = [f"C{n}" if n < 200 else None for n in random.integers(900, size=400)]
    frame["Fare"] = random.random(400).round(2) * 80
    frame[:300].to_csv("train.csv", index=False)
    frame[300:].drop(columns="Survived").to_csv("test.csv", index=False)
    assert cli("train", "train.csv", "-o", "m.npz", "--json").json["features"] == list(frame)[3:]
    lines = cli("predict", "m.npz", "test.csv", "--id", "PassengerId").out.splitlines()
    assert [line.split(",")[0] for line in lines[1:]] == list(map(str, range(301, 401)))
