"""A user's cluster that lacks rosenblatt, or has another version, is refused and stays alive."""

import json
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import dask
import dask.array as da
import distributed
import pytest

import rosenblatt
from rosenblatt import InputError, Perceptron
from rosenblatt.language import speaking
from rosenblatt.training.cluster import shards
from rosenblatt.training.cluster.versions import same_version

# None in `sys.modules` would not do: Python 3.15 then fails as it formats the traceback.
LACKING = """import sys
class Absent:
    def find_spec(name, *_):
        if name == "rosenblatt":
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
sys.meta_path.insert(0, Absent)
"""
OLD = "import rosenblatt; rosenblatt.__version__ = '0.0.1'"
SCHEDULER = "Scheduler(dashboard_address='127.0.0.1:0', scheduler_file='found.json', port=0, {})"
LOOPBACK = "host='127.0.0.1'"


@contextmanager
def node(call, before):
    script = f"""{before}
import asyncio, distributed
async def main():
    async with distributed.{call} as node:
        await node.finished()
asyncio.run(main())
"""
    with subprocess.Popen([sys.executable, "-c", script]) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture
def start(cli, tmp_path):
    """Start a scheduler and return its client. Given that client, start a worker."""
    with ExitStack() as stack:

        def start(before="", client=None):
            if client:
                n_workers = len(client.nthreads())
                address = client.scheduler.address
                call = f"Worker({address!r}, dashboard_address='127.0.0.1:0', {LOOPBACK})"
                stack.enter_context(node(call, before))
                return client.wait_for_workers(n_workers + 1, timeout=120)
            process = stack.enter_context(node(SCHEDULER.format(LOOPBACK), before))
            found = tmp_path / "found.json"
            while not (found.exists() and found.read_text().endswith("}")):
                assert process.poll() is None
                time.sleep(0.05)
            return stack.enter_context(distributed.Client(json.loads(found.read_text())["address"]))

        yield start


def test_a_scheduler_that_lacks_it(cli, start):
    client = start(LACKING)
    outcome = cli("train", "example:iris", "--scheduler", client.scheduler.address)
    assert outcome.code == 2 and "The scheduler cannot import rosenblatt" in outcome.err
    assert client.nthreads() == {}


@pytest.mark.parametrize(
    ("before", "fault"), [(LACKING, "cannot import rosenblatt"), (OLD, "has rosenblatt 0.0.1")]
)
def test_a_worker_that_differs_and_joins_late(cli, start, before, fault):
    client = start()
    with pytest.raises(InputError, match=fault), same_version(client):
        start(before, client)
        shards.fetch([shards.task(print, shards.shared(shards.keep))])

    address = client.scheduler.address
    X, y = da.ones((4, 2)), [0, 1, 0, 1]
    fitted = Perceptron().fit([[0, 0], [1, 1]], [0, 1])
    for call in (
        lambda: rosenblatt.dask.fit(Perceptron(), X, y),
        lambda: rosenblatt.dask.predict(fitted, X),
        lambda: rosenblatt.train("example:iris", scheduler=address),
    ):
        with pytest.raises(InputError, match=f"The worker at tcp://127.0.0.1:\\d+ {fault}"):
            call()
    assert fault in cli("train", "example:iris", "--scheduler", address).err
    assert client.submit(abs, -1).result(timeout=120) == 1


def test_a_late_worker_that_lacks_it_survives_being_sent_our_data(start, monkeypatch):
    monkeypatch.setattr(shards, "POLLS_FOR_A_CHECK", 2)
    client = start()
    start("", client)
    with pytest.raises(InputError, match="cannot import"), same_version(client):
        (kept,) = shards.keep([shards.task(InputError)])
        distributed.wait(kept)
        good = set(client.nthreads())
        start(LACKING, client)
        late = list(set(client.nthreads()) - good)
        with dask.annotate(workers=late):
            shards.fetch([shards.task(print, kept)])
    assert client.submit(abs, -1, workers=late).result(timeout=120) == 1


@pytest.mark.parametrize(
    ("address", "config", "message"),
    [
        ("tls://127.0.0.1:{}", {}, "needs TLS certificates"),
        ("tls://127.0.0.1:{}", {"tls.ca-file": "a.pem", "tls.client.cert": "b.pem"}, "be read"),
        ("tcp://127.0.0.1:{}", {"require-encryption": True}, "encryption"),
        ("http://127.0.0.1:{}", {}, "is not the address"),
        ("tcp://127.0.0.1", {}, "is not the address"),
        ("tcp://127.0.0.1:port", {}, "is not the address"),
        ("tcp://127.0.0.1:99999", {}, "is not the address"),
    ],
)
def test_bad_addresses(cli, address, config, message):
    config = {f"distributed.comm.{key}": value for key, value in config.items()}
    with socket.socket() as closed, dask.config.set(config):  # ours, and not listening
        closed.bind(("127.0.0.1", 0))
        address = address.format(closed.getsockname()[1])
        outcome = cli("train", "example:iris", "--scheduler", address)
    assert outcome.code == 2 and message in outcome.err


def test_a_worker_fails_in_the_language_of_the_caller(start):
    start("", start())
    X, y = da.full((4, 2), float("nan")), [0, 1, 0, 1]
    for lang, message in (("zh", "^分区 0：X.*的值无效"), ("en", "^Partition 0: Input X")):
        with speaking(lang), pytest.raises(InputError, match=message):
            rosenblatt.dask.fit(Perceptron(), X, y)
