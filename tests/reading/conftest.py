import pytest

from rosenblatt import InputError, read_dataset


@pytest.fixture
def read(tmp_path):
    """Read text or bytes as a file."""

    def run(content, **options):
        path = tmp_path / "data"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_dataset(path, **options)

    return run


@pytest.fixture
def refusal(read):
    """The message with which a file is refused."""

    def run(content, **options):
        with pytest.raises(InputError) as caught:
            read(content, **options)
        return str(caught.value)

    return run


@pytest.fixture
def small_blocks(monkeypatch):
    """Make a short file take the paths of a long one."""
    monkeypatch.setattr("rosenblatt.reading.opening.BLOCK_BYTES", 512)
