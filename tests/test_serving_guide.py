"""The commands and the server of docs/serving.md run as they are written."""

import json
import os
import re
import shlex
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rosenblatt import load_model

GUIDE = (Path(__file__).parent.parent / "docs/serving.md").read_text(encoding="utf-8")


def commands(program):
    return [shlex.split(line)[1:] for line in re.findall(rf"(?m)^{program} .*", GUIDE)]


def write_telco():
    """Generated rows, with those columns of IBM's file that the guide uses."""
    rng, n = np.random.default_rng(0), 500
    tenure, charges = rng.integers(0, 72, n), rng.uniform(20, 110, n).round(2)
    columns = {
        "customerID": [f"{number:04}-ABCDE" for number in range(n)],
        "tenure": tenure,
        "InternetService": rng.choice(["DSL", "Fiber optic", "No"], n),
        "Contract": rng.choice(["Month-to-month", "One year", "Two year"], n),
        "MonthlyCharges": charges,
        "TotalCharges": np.where(tenure, (tenure * charges).round(2).astype(str), " "),
        "Churn": np.where(tenure + rng.normal(0, 8, n) < 25, "Yes", "No"),
    }
    pd.DataFrame(columns).to_csv("telco.csv", index=False)


@contextmanager
def serving(words):
    """Run uvicorn on a free port of this machine, and give the port."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "uvicorn", *(str(port) if w == "8000" else w for w in words)]
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "1"}
    with subprocess.Popen(command, env=environment) as server:
        try:
            deadline = time.monotonic() + 60
            while not is_listening(port):
                assert server.poll() is None and time.monotonic() < deadline
                time.sleep(0.05)
            yield port
        finally:
            server.kill()


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def post(port, path, record):
    with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        connection.request("POST", path, json.dumps(record), {"Content-Type": "application/json"})
        response = connection.getresponse()
        return response.status, json.load(response)


@pytest.mark.skipif(not find_spec("onnxruntime"), reason="it has no build for Python 3.15")
def test_the_guide_ends_with_a_served_prediction(cli):
    write_telco()
    for words in commands("rosenblatt"):
        outcome = cli(*words)
        assert outcome.code == 0, outcome.err
    Path("serve.py").write_text(re.search(r"(?ms)^```py\n(.*?)^```", GUIDE)[1])
    ((address, _, body),), (words,) = commands("curl"), commands("uvicorn")
    record, model = json.loads(body), load_model("churn.npz")
    with serving(words) as port:
        path = address.removeprefix("localhost:8000")
        expected = dict(zip(model.classes_, model.predict_proba(record)[0], strict=True))
        answer = {"label": "Yes", "probabilities": pytest.approx(expected)}
        assert post(port, path, record) == (200, answer)
        refusal = {"detail": "Give tenure a valid value, or null."}
        for bad in {}, record | {"tenure": "long"}, record | {"tenure": "inf"}:
            assert post(port, path, bad) == (422, refusal)
