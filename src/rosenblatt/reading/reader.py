"""The entry to all reading. It detects each file's format, and calls the right parser."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from itertools import chain
from typing import IO, Any, Literal, Protocol

from rosenblatt.errors import InputError
from rosenblatt.language import speaking, tr
from rosenblatt.reading.cache import Cache
from rosenblatt.reading.cells import finder
from rosenblatt.reading.dataset import Column, Dataset, Options, check_exact_size
from rosenblatt.reading.formats.detection import open_source
from rosenblatt.reading.formats.frames import is_frame
from rosenblatt.reading.labels import Labels
from rosenblatt.reading.opening import Part
from rosenblatt.reading.parser import Contents, Parser
from rosenblatt.reading.problems import (
    TRIAL_BYTES,
    FileProblems,
    Problem,
    as_arguments,
    in_python_terms,
)
from rosenblatt.reading.records import Records, join
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.table import Table
from rosenblatt.reading.table_parser import TableParser
from rosenblatt.reading.wording import quoted, sentences


class Frame(Protocol):
    """A pandas or Polars DataFrame, or an Arrow table."""

    @property
    def columns(self) -> Any: ...


File = str | os.PathLike[str] | IO[Any]
Source = File | Sequence[File] | Frame | Sequence[Mapping[Any, Any]]
MAX_TRIALS = 12


def read_dataset(
    path: Source,
    *,
    label: Column | None = None,
    positive: object = None,
    features: Column | Iterable[Column] = (),
    drop: Column | Iterable[Column] = (),
    keep: Column | Iterable[Column] = (),
    classes: object = (),
    header: bool | None = None,
    comments: bool | None = None,
    skip_lines: int | Iterable[int] = (),
    index_base: Literal[0, 1] | None = None,
    encoding: str | None = None,
    sheet: Column | None = None,
    text: Column | Iterable[Column] = (),
    categorical: Column | Iterable[Column] = (),
    dates: Column | Iterable[Column] = (),
    day_first: bool | None = None,
    like: Schema | None = None,
    exact: bool = False,
    labelled: bool = True,
    carry: Column | Iterable[Column] = (),
) -> Dataset:
    """Read a table or a LIBSVM file, as the commands do.

    Columns and sheets are given by name, or by number from 1 as on the command line.

    Parameters
    ----------
    path : path, open file, DataFrame or list of dicts
        Also "-" for standard input, "example:NAME", or a list of files with the same columns.
    label : str or int, optional
        The label column, if it is not the one that would be found.
    positive : label, optional
        The positive class. All others become the negative one.
    features, drop, keep : column or list of columns, optional
        The only columns to use; columns to leave out; columns to use although they look like
        identifiers or a copy of the label.
    classes : list of labels, optional
        Read only the rows of these classes.
    header : bool, optional
        Whether the first line holds the names of the columns.
    comments : bool, optional
        Whether lines that begin with #, % or // are comments.
    skip_lines : int or list of int, optional
        Lines to leave out, counted from 1.
    index_base : {0, 1}, optional
        The index of the first feature in a LIBSVM file.
    encoding : str, optional
        The encoding of the text, if it is not UTF-8, UTF-16, GBK or Windows-1252.
    sheet : str or int, optional
        The sheet of a workbook.
    text, categorical, dates : column or list of columns, optional
        Columns to read as text, as categories or as dates, whatever they look like.
    day_first : bool, optional
        Whether 03/04/2024 is in April, if no other date in the file tells.
    like : Schema, optional
        The `schema` of a training file or a model, whose columns and classes to match.
    exact : bool
        Also give X as fractions, in `exact`. A missing value is then an error.
    labelled : bool
        With `like`, False leaves the labels unread.
    carry : column or list of columns, optional
        Columns to give as text, in `carried`.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> data = read_dataset("example:book")
    >>> data.features, data.y.tolist()
    (['x1', 'x2'], [1, 1, -1])
    """
    given = {name: value for name, value in locals().items() if name != "path"}
    with in_python_terms():
        data = Reader(path, Options.of(**given)).dataset()
    data.summary = list(map(as_arguments, data.summary))
    return data


class Reader:
    """One run through files that hold the same columns, a batch of records at a time.

    At a problem, it tries the files again with the options that get past it. So the error tells
    all that is wrong, and its remedy is known to work. `advises=False` turns that off.
    """

    parser: Parser  # It exists from the first batch on.

    def __init__(
        self, sources: Any, options: Options, *, advises: bool = True, name: str | None = None
    ) -> None:
        sources = [sources] if is_frame(sources) or not isinstance(sources, list) else sources
        if not sources:
            raise InputError(tr("There is nothing to read. Give at least one file or record."))
        self.is_whole = not any(isinstance(source, Part) for source in sources)
        self.sources = [
            Part(os.fspath(s)) if isinstance(s, str | os.PathLike) else s for s in sources
        ]
        self.titles = [name] if name else list(map(_name, self.sources))  # for messages
        with speaking("en"):  # A model stores these, so they do not follow the language.
            self.names = [name] if name else list(map(_name, self.sources))
        n_files = len(sources)
        self.name = self.titles[0] if n_files == 1 else tr("{files:,} files", files=n_files)
        self.options, self.advises, self.notes = options, advises and self.is_whole, list[str]()
        self.bytes_read = 0
        if options.skip_lines and len(set(self.names)) > 1:
            raise InputError(tr("--skip-lines takes one file. Remove the lines from the files."))

    @property
    def size(self) -> int | None:
        """The bytes of the files as they are stored, if that is known."""
        paths = [s.path if isinstance(s, Part) else "" for s in self.sources]
        return sum(map(os.path.getsize, paths)) if all(map(os.path.isfile, paths)) else None

    def batches(self) -> Iterator[Records]:
        for file, source in enumerate(self.sources):
            with self._explaining(self.titles[file]), ExitStack() as stack:
                _check_positive(self.options)
                content, stored = open_source(source, self.options, self.notes, stack)
                if not file:
                    if isinstance(content, Table):  # Other files or parts may be long.
                        content.is_short &= self.is_whole and len(self.sources) == 1
                    self.parser = _parser(content, self.options, self.titles)
                is_empty = isinstance(source, Part) and source.stop == 0
                before, n_rows = self.bytes_read, self.parser.n_rows
                for records in () if is_empty else self.parser.parse(content, file):
                    self.bytes_read = before + stored.tell()
                    yield records
                if self.is_whole and self.parser.n_rows == n_rows and not self.options.classes:
                    raise InputError(tr("It has no data rows. Put one example on each line."))
        if self.is_whole and not self.parser.n_rows:
            self.finish()  # It says which classes there are.
            raise InputError(tr("{name}: No row has a label that --classes names.", name=self.name))

    def finish(self) -> Contents:
        with self._explaining(self.name):
            contents = self.parser.finish()
        headline, *notes = dict.fromkeys(contents.summary + self.notes)
        headline = tr("Read {name}: {headline}", name=self.name, headline=headline)
        summary = [headline, sentences(*notes)] if notes else [headline]
        return contents._replace(summary=summary)

    @property
    def warnings(self) -> list[str]:
        return self.parser.table.warnings if self.parser.table else []

    def decode(self, records: Records, labels: Labels) -> Records:
        """After `finish`: the records in the schema's terms, with their classes as labels."""
        codes = records.labels if labels.codes is None else labels.codes[records.labels]
        return self.parser.decode(records)._replace(labels=codes)

    def decoded(self, batches: Iterator[Records] | None = None) -> Iterator[Records]:
        """Yield the batches with the columns of the model's schema. Labels are not decoded."""
        first = next(batches := batches or self.batches())
        batches, like = chain([first], batches), self.options.like
        is_base_unknown = like and like.index_base is None and self.options.index_base is None
        if not (first.is_sparse and is_base_unknown):
            yield from map(self.parser.decode, batches)
            return
        # Any line, down to the last, may show whether the indices start at 0.
        with closing(Cache(self.parser.blank())) as cache:
            for records in batches:
                cache.add(records)
            self.finish()
            cache.cut(0)
            yield from (self.parser.decode(cache.read(spans)) for spans in cache.chunks())

    def dataset(self, batches: Iterator[Records] | None = None) -> Dataset:
        """All the rows."""
        whole = join(self._with_blank(batches or self.batches()))
        schema, labels, summary, _, unwanted = self.finish()
        records, parser = self.decode(whole, labels), self.parser
        codes = None if labels.codes is None and whole.n_rows else records.labels
        data = Dataset(records, schema, labels.classes, labels.values, codes, summary, unwanted)
        carried = (column.tolist() for column in whole.carried)
        data.carried = dict(zip(parser.carried_names, carried, strict=True))
        if self.options.exact:
            if self.options.is_complete:
                self.require_complete(records)
            with self._explaining(self.name):
                check_exact_size(records.n_rows, schema.width)
                data.exact = parser.fractions(data.X)
        return data

    def require_complete(self, records: Records) -> None:
        """Refuse decoded records that have a missing value."""
        with self._explaining(self.name):
            self.parser.require_complete(records)

    def _with_blank(self, batches: Iterator[Records]) -> Iterator[Records]:
        yield from batches
        yield self.parser.blank()  # A part of a file may have no rows.

    @contextmanager
    def _explaining(self, name: str) -> Iterator[None]:
        try:
            yield
        except FileProblems as error:
            problems = [p._replace(message=_about(name, p.message)) for p in error.problems]
            if self.advises:
                raise self._all_problems(problems) from None
            raise FileProblems(*problems) from None
        except InputError as error:
            raise InputError(_about(name, str(error))) from None

    def _all_problems(self, first: list[Problem]) -> FileProblems:
        """Return these problems and those behind them, with the options that get past them all."""
        found = {problem.message: problem for problem in first}
        latest, is_solved = first, True
        remedy: dict[str, Any] = {}
        for _ in range(MAX_TRIALS):
            usable = self._usable_remedies(latest)
            is_solved &= len(usable) == len(latest)
            before, remedy = remedy, _merged([remedy, *usable])
            if remedy == before:
                break
            try:
                if self.can_read_again():
                    self._read_again(remedy)
                return FileProblems(*found.values(), remedy=remedy if is_solved else None)
            except FileProblems as error:
                latest = list(error.problems)
                found |= {problem.message: problem for problem in latest}
            except InputError as error:
                return FileProblems(*found.values(), Problem(str(error)))
        return FileProblems(*found.values())

    def _usable_remedies(self, problems: list[Problem]) -> list[Mapping[str, Any]]:
        """A model needs all its columns, and predictions must line up with their rows."""
        options, usable = self.options, []
        table = self.parser.table if hasattr(self, "parser") else None
        kept = set(table.find_all([*options.keep, *options.features])) if table else set()
        may_skip = options.labelled and len(self.sources) == 1
        for _, remedy, _ in problems:
            if not remedy or ("skip_lines" in remedy and not may_skip):
                continue
            drops_kept = table and kept.intersection(table.find_all(remedy.get("drop", ())))
            if not drops_kept and not ("drop" in remedy and options.like):
                usable.append(remedy)
        return usable

    def can_read_again(self) -> bool:
        """Pipes and open files can be read only once."""
        return self.size is not None or all(
            source.path.startswith("example:") if isinstance(source, Part) else is_frame(source)
            for source in self.sources
        )

    def _read_again(self, remedy: Mapping[str, Any]) -> None:
        """Read the files with these further options, and raise their next problems."""
        sources = [s.path if isinstance(s, Part) else s for s in self.sources]
        options = replace(self.options, **_merged([vars(self.options), remedy]))
        trial = Reader(sources, options, advises=False)
        trial.titles, trial.name = self.titles, self.name
        if options.exact:
            trial.dataset()
        elif all(trial.bytes_read <= self.bytes_read + TRIAL_BYTES for _ in trial.batches()):
            trial.finish()


def is_file(source: object) -> bool:
    return isinstance(source, str | os.PathLike) or hasattr(source, "read")


def _about(name: str, message: str) -> str:
    return tr("{name}: {message}", name=name, message=message)


def _name(source: Any) -> str:
    """What messages call a source."""
    if isinstance(source, Part):
        return tr("standard input") if source.path == "-" else source.path
    if is_frame(source):
        return tr("the table")
    if not is_file(source):
        raise InputError(
            tr(
                "A {kind} cannot be read. Give a path, an open file, a DataFrame or a list of "
                "dicts.",
                kind=type(source).__name__,
            )
        )
    return name if isinstance(name := getattr(source, "name", None), str) else tr("the open file")


def _merged(options: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """Later values replace earlier ones, and lists are joined, as on a command line."""
    merged: dict[str, Any] = {}
    lists: dict[str, list[Any]] = {}
    for name, value in chain.from_iterable(given.items() for given in options):
        merged[name] = value
        if isinstance(value, list):
            lists.setdefault(name, []).extend(value)
    return merged | {name: list(dict.fromkeys(items)) for name, items in lists.items()}


def _parser(content: Table | Iterator[bytes], options: Options, names: list[str]) -> Parser:
    if isinstance(content, Table):
        return TableParser(content, options, names)
    from rosenblatt.reading.formats.libsvm import LibsvmParser  # It loads Numba, which is slow.

    return LibsvmParser(options, names)


def _check_positive(options: Options) -> None:
    like, positive = options.like, options.positive
    if not like or positive is None:
        return
    if len(like.classes) != 2 or finder(like.classes)(positive) != 1:
        raise InputError(
            tr(
                "The model was not trained with {label} as its positive class. Leave out "
                "--positive, or train with it.",
                label=quoted(positive),
            )
        )
