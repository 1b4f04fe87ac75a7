"""Whether data fits in the memory that this process can still take."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

ALWAYS_FITS = 16 << 20  # bytes
COPIES = 4  # the rows, a split of them, their scaled form, and room to work
_GROUPS, _OWN_GROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def fits(n_bytes: int) -> bool:
    return n_bytes <= ALWAYS_FITS or n_bytes * COPIES <= free_memory()


@cache
def free_memory() -> int:
    """The bytes that this process could still take when it first asked."""
    import psutil

    process = psutil.Process()
    used = process.memory_info()
    room = [psutil.virtual_memory().available, *(limit - used.rss for limit in _group_limits())]
    if hasattr(process, "rlimit") and (most := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        room.append(most - used.vms)
    return int(min(room))


def _group_limits() -> Iterator[int]:
    """Those of a container or a batch job, which psutil does not see."""
    for line in _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.exists() else ():
        own = Path(line.split(":", 2)[2].lstrip("/"))
        for group in (own, *own.parents):
            for file in (group / "memory.max", "memory" / group / "memory.limit_in_bytes"):
                with suppress(OSError, ValueError):  # it is absent, or says "max"
                    yield int((_GROUPS / file).read_text())
