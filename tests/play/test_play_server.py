"""The command, its guards and its answers, without a browser."""

import io
import json
import random
import socket
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction
from http.client import HTTPConnection
from urllib.parse import urlsplit

import numpy as np
import pytest
from scipy.spatial import ConvexHull

from rosenblatt import InputError, read_dataset
from rosenblatt.play.board import Board, Setup
from rosenblatt.play.downloads import STEPS, download
from rosenblatt.play.reply import reply
from rosenblatt.play.server import Server
from rosenblatt.views.plane import convex_hull

SETUP = Setup(2, ["x1", "x2"], ["-1", "+1"])


def state(X=((3, 3), (4, 3), (1, 1)), y=(1, 1, -1), **changes):
    points = [{"x": list(map(str, x)), "y": sign} for x, sign in zip(X, y, strict=True)]
    settings = {"eta": "1", "init": ["0"] * 3, "form": "primal", "order": "first", "picks": []}
    return {"points": points, "cap": 100} | settings | changes


@pytest.fixture(scope="module")
def ask(serve):
    """Send a request to the server that this fixture started."""
    address = urlsplit(serve().address)

    def request(body=None, *, path="/", query=address.query, more="", host=address.netloc):
        connection = HTTPConnection("127.0.0.1", address.port, timeout=60)
        content = json.dumps(body) if isinstance(body, dict | list) else body
        method, headers = "GET" if body is None else "POST", {"Host": host}
        connection.request(method, f"{path}?{query}{more}", content, headers)
        response = connection.getresponse()
        answer = response.status, response.read().decode()
        connection.close()
        return answer

    request.port = address.port
    return request


@pytest.mark.parametrize("body", [None, state()])
def test_only_its_own_page_is_answered(ask, body):
    assert ask(body)[0] == ask(body, host=f"localhost:{ask.port}")[0] == 200
    for query in ("", "token=", "token=" + "0" * 32, "token=%E9%94%99"):
        status, text = ask(body, query=query)
        assert status == 403 and text.startswith("This address is not valid")
    for host in (f"example.test:{ask.port}", "127.0.0.1", f"127.0.0.1.example.test:{ask.port}"):
        assert ask(body, host=host)[0] == 403


def test_no_path_is_read_or_written(ask, tmp_path):
    assert ask(path="/pyproject.toml")[0] == 404
    assert ask(state(), more=f"&save={tmp_path.as_posix()}/steps.txt")[0] == 400
    assert list(tmp_path.iterdir()) == []


def test_it_listens_on_loopback():
    server = Server(SETUP, state())
    with server.socket:
        assert server.socket.getsockname()[0] == "127.0.0.1"


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        (b" " * 200_001, 413, "too much"),
        ((chunk for chunk in [b" " * 200_001]), 413, "too much"),  # with no Content-Length
        (state([(1, 1)] * 201, [1] * 201), 400, "holds 200 points"),
        (state([("1" * 41, 1)], [1]), 400, "40 digits"),
        (state([("1e-999999999", 1)], [1]), 400, "40 digits"),
        (state([("1/3", 1)], [1]), 400, "a decimal"),
        (state(eta="1/0"), 400, "above 0"),
        (state(init=["0", "nan", "0"]), 400, "starting value"),
        (state(cap=10**9), 400, "10,000 updates"),
        (state(picks=[1] * 10_001), 400, "10,000 updates"),
        (state(picks=[1, 2]), 400, "not a mistake"),
        (state(picks=["1"]), 400, "not understood"),
        (state(axes=[[0, 0], [0, 1]]), 400, "not understood"),
        (state(axes=[[0, float("inf")], [0, 1]]), 400, "not understood"),
        (state(y=(1, 1, 0)), 400, "not understood"),
        (b"[" * 100_000, 400, "not understood"),
        (b"\xff", 400, "not understood"),
        ([], 400, "not understood"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_gets_a_message(ask, body, status, message):
    answer = ask(body)
    assert answer[0] == status and message in answer[1]


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C would reach pytest too")
def test_ctrl_c_ends_it_cleanly(serve):
    served = serve()
    assert served.stop().endswith("Stopped.\n") and served.process.returncode == 0


def test_what_it_cannot_show_is_refused_with_a_remedy(cli, tmp_path):
    def error(*words):
        outcome = cli("play", "--no-browser", *words)
        assert outcome.code == 2
        return outcome.err

    assert "--features 1,2" in error("example:iris", "--positive", "setosa")
    rows = "".join(f"{i / 8},{i % 7},{i % 2}\n" for i in range(201))
    (tmp_path / "long.csv").write_text(rows)
    assert "holds 200 points" in error("long.csv")
    assert "must be above 0" in error("--eta", "0")
    assert "not a mistake" in error("--order", "1,1")
    assert "65535" in error("--port", "70000")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "is in use" in error("--port", taken.getsockname()[1])


def test_a_missing_browser_is_reported(monkeypatch, capsys):
    from rosenblatt.cli.play import _open_browser

    monkeypatch.setattr("webbrowser.open", lambda address: False)
    _open_browser("address")
    assert "Copy the address" in capsys.readouterr().err


def test_an_edit_needs_no_numba_and_other_commands_need_no_server():
    rng = random.Random(0)
    X = [(rng.randrange(1000) / 100, rng.randrange(1000) / 100) for _ in range(50)]
    states = [state(X, [1 if a > b else -1 for a, b in X]), state(X, [1, -1] * 25)]
    script = f"""
import sys
from rosenblatt.cli.main import main
main(["trace", "example:book"])
assert not {{"starlette", "uvicorn"}} & set(sys.modules)
from rosenblatt.play.server import Setup, reply
verdicts = [reply({SETUP!r}, state)["verdict"] for state in {states!r}]
assert verdicts == ["separable", "not separable"]
assert "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


@pytest.mark.parametrize("form", ["primal", "dual"])
@pytest.mark.parametrize("order", ["first", "cyclic"])
def test_after_the_picks_the_rule_goes_on(form, order):
    rng = np.random.default_rng(1)
    endings = set()
    for _ in range(40):
        X, y, pick = rng.integers(-3, 4, (5, 2)), rng.choice([-1, 1], 5), int(rng.integers(5))
        given = state(X.tolist(), y.tolist(), picks=[pick + 1], form=form, order=order)
        result = Board.of(SETUP, given).trace()
        Z = np.c_[X, np.ones(5, int)] * y[:, None]
        weights, row = [0 * Z[0], Z[pick]], pick
        for step in result.steps[1:]:
            scan = np.roll(range(5), -(row + 1) * (order == "cyclic"))
            row = next(i for i in scan if Z[i] @ weights[-1] <= 0)
            weights.append(weights[-1] + Z[row])
            assert (step.row, [*step.w, step.b]) == (row, weights[-1].tolist())
        assert result.converged == (Z @ weights[-1] > 0).all()
        if result.loop_start is not None:
            assert (weights[result.loop_start] == weights[-1]).all()
        endings.add(result.stop_reason)
    assert endings >= {"converged", "loop"}


@pytest.mark.parametrize(
    ("names", "classes"),
    [
        (["x1", "x2"], ["-1", "+1"]),
        (["身高", "体重"], ["女", "男"]),
        (["身高", "体重"], ["男", "女"]),  # as after --positive
        (["id", "label"], ["not a", "a"]),
        (["1", "2"], ["1", "0"]),
        (["=1+1", "y"], ["@a", "b,c"]),
        (["x"], ["0", "1"]),
    ],
)
def test_saved_points_read_back_with_no_options(names, classes):
    rng, setup = random.Random(0), Setup(len(names), names, classes)
    for n in (2, 3, 5, 12, 30, 200):
        y = [1, -1, *rng.choices([1, -1], k=n - 2)]
        for X in (
            [(i + 1, rng.randrange(-9, 9) / 2) for i in range(n)],  # like a row number
            [(sign, 2) for sign in y],  # like a copy of the label
            [(20200101 + i, rng.randrange(2)) for i in range(n)],  # like a date
        ):
            X = [x[: len(names)] for x in X]
            board = Board.of(setup, state(X, y, init=["0"] * (len(names) + 1)))
            content = download(board, "points.csv")
            found = read_dataset(io.BytesIO(content), exact=True)
            assert found.exact == [list(map(Fraction, x)) for x in X], content
            assert (2 * found.codes - 1).tolist() == y
            assert b"\n=" not in b"\n" + content


@pytest.mark.parametrize("name", STEPS)
def test_saved_steps_are_those_of_trace(cli, tmp_path, name):
    cli("trace", "example:book", "--form", "dual", "-o", name)
    board = Board.of(SETUP, state(form="dual"))
    assert download(board, name) == (tmp_path / name).read_bytes()
    with pytest.raises(InputError, match="nothing to save"):
        download(Board.of(SETUP, state([], [])), name)


@pytest.mark.parametrize(
    "X",
    [
        [(0, 0), (0, 0)],
        [("9e39", "-9e39"), ("1e-39", 0)],
        [(10**16, 1), (10**16 + 2, 1)],
        [(10**30, 1), (10**30 + 1, 1)],
        [("1e-39", 0), ("2e-39", 0)],
    ],
)
def test_extreme_points_can_be_edited_again(X):
    shown = reply(SETUP, state(X, [1, -1]))
    shown = reply(SETUP, state(X, [1, -1], axes=json.loads(json.dumps(shown["axes"]))))
    assert all(0 <= x <= 400 and 0 <= y <= 300 for x, y in shown["points"])


def test_the_convex_hull_is_qhulls():
    for points in np.random.default_rng(0).integers(0, 9, (30, 20, 2)).tolist():
        corners = convex_hull(map(tuple, points))
        expected = [tuple(points[i]) for i in ConvexHull(points).vertices]
        start = expected.index(corners[0])
        assert corners == expected[start:] + expected[:start]
    assert convex_hull([(1, 1), (3, 3), (2, 2)]) == [(1, 1), (3, 3)]
    assert convex_hull([(1, 1), (1, 1)]) == [(1, 1)]


def test_saved_steps_say_which_updates_were_chosen():
    points = [{"x": ["3", "3"], "y": 1}, {"x": ["4", "3"], "y": 1}, {"x": ["1", "1"], "y": -1}]
    state = {"points": points, "eta": "1", "init": ["0"] * 3, "form": "primal", "order": "cyclic"}
    board = Board.of(replace(SETUP, label="性别"), state | {"picks": [3], "cap": 60})
    text = download(board, "steps.txt").decode()
    assert "The first update was chosen." in text
    assert "Each later update corrects the next mistake, going round" in text
    assert download(board, "points.csv").decode("utf-8-sig").startswith("x1,x2,性别")
