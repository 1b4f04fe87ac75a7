"""The command's connection to Dask: a cluster of its own on loopback, or the user's."""

import logging
import signal
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, nullcontext
from multiprocessing import resource_tracker

from rosenblatt.causes import in_english
from rosenblatt.engine.threads import count_threads
from rosenblatt.errors import InputError
from rosenblatt.language import tr
from rosenblatt.training.cluster.shards import dask, distributed
from rosenblatt.training.cluster.versions import require_same_version, same_version

LOOPBACK = "127.0.0.1"
WAIT_SECONDS = 10  # for the user's scheduler to answer


@contextmanager
def local_client(n_workers: int) -> Iterator["distributed.Client"]:
    """Worker processes of one thread each, with no dashboard, and every port on loopback."""
    if n_workers > (most := max(16, 2 * count_threads(-1))):
        raise InputError(
            tr("This machine can run at most {most} workers. Start one for each core.", most=most)
        )
    any_port = f"{LOOPBACK}:0"
    config = {
        "distributed.scheduler.http.routes": [],
        "distributed.worker.http.routes": [],
        # A worker holds all its rows: pausing it for want of memory would wait for ever.
        "distributed.worker.memory.pause": False,
        "distributed.worker.profile.enabled": False,
    }
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        stack.enter_context(dask.config.set({**config, "temporary-directory": folder}))
        stack.enter_context(_plain_failures())
        is_main = threading.current_thread() is threading.main_thread()  # Only it gets signals.
        with _interrupts_held() if is_main else nullcontext():
            cluster = stack.enter_context(
                distributed.LocalCluster(
                    n_workers=n_workers, threads_per_worker=1, processes=True, host=LOOPBACK,
                    dashboard_address=None, scheduler_kwargs={"dashboard_address": any_port},
                    silence_logs=logging.CRITICAL + 1,
                )
            )  # fmt: skip
            client = stack.enter_context(distributed.Client(cluster))
        if is_main:  # `kill` and `timeout` would otherwise leave the folder behind.
            usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
            stack.callback(signal.signal, signal.SIGTERM, usual)
        yield client


@contextmanager
def joined_client(address: str) -> Iterator["distributed.Client"]:
    with _plain_failures(), _connect(address) as client:
        if not client.nthreads():
            require_same_version(client)  # Do not wait for a cluster that is of no use.
            logging.getLogger("rosenblatt").info(tr("Waiting for a worker to join the scheduler."))
            client.wait_for_workers(1)
        with same_version(client):
            yield client


def _connect(address: str) -> "distributed.Client":
    try:
        scheme, place = distributed.comm.parse_address(address)
        distributed.comm.registry.get_backend(scheme)
        host, port = distributed.comm.parse_host_port(place)
    except (TypeError, ValueError, ImportError):
        host, port = "", 0
    if not (host and 0 < port < 2**16):
        raise InputError(
            tr(
                "{address!r} is not the address of a Dask scheduler. Give the address that `dask "
                "scheduler` prints, as tcp://HOST:PORT, or start a cluster here with --workers.",
                address=address,
            )
        )
    try:
        context = distributed.Security().get_connection_args("client")["ssl_context"]
    except (OSError, ValueError) as error:
        raise InputError(
            tr(
                "Dask's TLS certificates cannot be read{detail}. Set "
                "distributed.comm.tls.ca-file, .client.cert and .client.key in Dask's "
                "configuration.",
                detail=in_english(f": {error}"),
            )
        ) from None
    if scheme in ("tls", "wss") and context is None:
        raise InputError(
            tr(
                "{address} needs TLS certificates. Set distributed.comm.tls.ca-file, .client.cert "
                "and .client.key in Dask's configuration.",
                address=address,
            )
        )
    try:
        return distributed.Client(address, timeout=WAIT_SECONDS)
    except distributed.comm.core.FatalCommClosedError:
        raise InputError(
            tr(
                "The TLS connection to {address} was refused. Check that the scheduler uses TLS, "
                "and that the certificates in Dask's configuration are those of this cluster.",
                address=address,
            )
        ) from None
    except RuntimeError as error:  # such as tcp:// where Dask's configuration requires TLS
        raise InputError(
            tr(
                "Dask cannot connect to {address}{detail}.",
                address=address,
                detail=in_english(f": {error}"),
            )
        ) from None
    except (OSError, ValueError):
        raise InputError(
            tr(
                "No Dask scheduler answers at {address}. Give the address that `dask scheduler` "
                "prints, as tcp://HOST:PORT, or start a cluster here with --workers.",
                address=address,
            )
        ) from None


def silence_logs() -> None:
    """For the command, and for good: some of Dask's log comes as the process ends."""
    for name in list(logging.root.manager.loggerDict):
        if name.partition(".")[0] in ("distributed", "asyncio", "tornado"):
            log = logging.getLogger(name)
            log.handlers, log.propagate = [logging.NullHandler()], False


@contextmanager
def _plain_failures() -> Iterator[None]:
    """Say in a sentence what went wrong with the cluster."""
    try:
        yield
    except distributed.KilledWorker:
        raise InputError(
            tr(
                "Workers died again and again on the same rows, most likely for want of memory. "
                "Give them more, or use --stream."
            )
        ) from None
    except (CancelledError, distributed.comm.CommClosedError):
        raise InputError(tr("The connection to the Dask scheduler was lost.")) from None


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Put off Ctrl-C until the cluster is whole, so that it can be closed.

    Ctrl-C reaches every process of a terminal. Where signals can be blocked, workers started here
    keep it blocked, and leave the stopping to us.
    """
    heard: list[int] = []
    handler = signal.signal(signal.SIGINT, lambda number, _: heard.append(number))
    if can_block := hasattr(signal, "pthread_sigmask"):
        resource_tracker.ensure_running()  # starting it unblocks the signal
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        if can_block:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
        signal.signal(signal.SIGINT, handler)
    if heard:
        raise KeyboardInterrupt
