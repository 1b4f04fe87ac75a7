import signal
import subprocess
import sys
from dataclasses import dataclass

import pytest


@dataclass
class Served:
    process: subprocess.Popen
    address: str

    def stop(self):
        """Press Ctrl-C, and return what was left on standard error."""
        if sys.platform == "win32":  # there, Ctrl-C would reach pytest too
            self.process.terminate()
        else:
            self.process.send_signal(signal.SIGINT)
        return self.process.communicate(timeout=60)[1]


@pytest.fixture(scope="module")
def serve():
    """Start `rosenblatt play` with these options. No server may end in a traceback."""
    started = []

    def start(*words):
        command = [sys.executable, "-X", "utf8", "-m", "rosenblatt", "play", "--no-browser", *words]
        process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8"
        )
        started.append(served := Served(process, process.stdout.readline().strip()))
        assert served.address.startswith("http://127.0.0.1:"), process.communicate()
        return served

    yield start
    errors = [served.stop() for served in started if served.process.returncode is None]
    assert not any("Traceback" in text for text in errors), errors
