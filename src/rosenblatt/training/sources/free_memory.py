"""Whether data fits in the memory that this process can still take."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import product
from pathlib import Path

ALWAYS_FITS = 16 << 20  # bytes
COPIES = 4  # the rows, a split of them, their scaled form, and room to work
_GROUPS, _OWN_GROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
# For versions 2 and 1 of control groups: the folder, the files of the limit and of the use, and
# the prefix of the statistics that count subgroups too.
_VERSIONS = (
    ("", "memory.max", "memory.current", ""),
    ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
)


def fits(n_bytes: int) -> bool:
    return n_bytes <= ALWAYS_FITS or n_bytes * COPIES <= free_memory()


@cache
def free_memory() -> int:
    """The bytes that this process could still take when it first asked."""
    import psutil

    process = psutil.Process()
    used = process.memory_info()
    room = [psutil.virtual_memory().available, *_room_in_groups(used.rss)]
    if hasattr(process, "rlimit") and (most := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        room.append(most - used.vms)
    return max(int(min(room)), 0)


def _room_in_groups(own_use: int) -> Iterator[int]:
    """The bytes left under each limit of a container or a batch job, which psutil does not see."""
    for line in _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.exists() else ():
        own = Path(line.split(":", 2)[2].lstrip("/"))
        for group, (top, limit, use, prefix) in product((own, *own.parents), _VERSIONS):
            folder = _GROUPS / top / group
            with suppress(OSError, ValueError):  # it is absent, or says "max"
                yield int((folder / limit).read_text()) - max(_held(folder / use, prefix), own_use)


def _held(use: Path, prefix: str) -> int:
    """The bytes that a group uses, less the file cache, which the kernel frees when it must."""
    try:
        counts = dict(map(str.split, use.with_name("memory.stat").read_text().splitlines()))
        cached = sum(int(counts[prefix + name]) for name in ("active_file", "inactive_file"))
        return int(use.read_text()) - cached
    except (OSError, ValueError, KeyError):
        return 0
