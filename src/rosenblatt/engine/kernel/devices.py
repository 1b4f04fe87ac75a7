"""Where kernel values are computed: NumPy on the processor, or CuPy on a GPU."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from rosenblatt.engine.rows import Array
from rosenblatt.errors import InputError
from rosenblatt.language import tr


class Device(NamedTuple):
    xp: Any  # the array module
    to_host: Callable[[Any], Array]
    block: int  # rows that the rule takes at a time
    tile: int  # the most rows on each side of a matrix product
    work: float  # the most multiply-adds in a product, which Ctrl-C has to wait for
    chunk: int  # values converted at a time


CPU = Device(np, np.asarray, block=256, tile=1024, work=2e9, chunk=2**16)


def find_device(name: str) -> Device:
    if name == "cpu":
        return CPU
    try:
        cupy = import_module("cupy")
    except ImportError as error:
        raise InputError(
            tr('The device "cuda" needs CuPy. In rosenblatt\'s folder, run: pip install ".[cuda]"')
        ) from error
    try:
        cupy.cuda.runtime.getDeviceCount()
    except RuntimeError as error:
        code = str(error).partition(":")[0]  # such as cudaErrorNoDevice
        raise InputError(
            tr('CuPy finds no usable GPU ({code}). Use the device "cpu".', code=code)
        ) from error
    return Device(cupy, cupy.asnumpy, block=1024, tile=8192, work=2e11, chunk=2**24)


def device_or_cpu(name: str) -> Device:
    """Return the device, or the processor if it is missing, so a model predicts anywhere."""
    try:
        return find_device(name)
    except InputError:
        return CPU
