"""From a file to a dataset."""

from rosenblatt.data.dataset import Dataset
from rosenblatt.data.reading import read_dataset
from rosenblatt.data.schema import Schema

__all__ = ["Dataset", "Schema", "read_dataset"]
