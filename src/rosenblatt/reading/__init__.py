"""From a file to a dataset."""

from rosenblatt.reading.dataset import Dataset
from rosenblatt.reading.reader import read_dataset
from rosenblatt.reading.schema import Schema

__all__ = ["Dataset", "Schema", "read_dataset"]
