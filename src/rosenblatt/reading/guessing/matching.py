"""Finding a model's columns in another file."""

from rosenblatt.errors import InputError
from rosenblatt.reading.cells import finder, fold, is_gap
from rosenblatt.reading.dataset import Options
from rosenblatt.reading.guessing.names import is_label_name
from rosenblatt.reading.guessing.roles import Roles, find_identifiers, is_padding
from rosenblatt.reading.labels import can_be_classes
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.table import Table
from rosenblatt.reading.wording import count, listing

Reading = tuple[list[int], int | None]  # the feature columns, and the label column


def match_roles(table: Table, like: Schema, options: Options) -> Roles:
    """By name if both files have a header, and otherwise by position."""
    label = table.label
    if options.label is not None and options.labelled:
        label = table.require(options.label, "--label")
    elif options.label is not None and table.width > len(like.features):
        label = table.find(options.label)
    if like.named and table.header:
        features = _by_name(table, like)
        label = _label_by_name(table, like, set(features)) if label is None else label
    else:
        features, label = _by_position(table, like, options, label)
        if table.header:
            table.notes.append("The model has no column names, so the header's order was used.")
    if label in features:
        raise InputError(
            f"The model uses {table.title(features[features.index(label)])} as a feature, so it "
            "cannot be the label. Check --label."
        )
    texts = {c for c, name in zip(features, like.features, strict=True) if name in like.categories}
    used = {*features, label}
    unused = [c for c in range(table.width) if c not in used and not is_padding(table, c)]
    return Roles(features, label, texts, dict.fromkeys(unused, "not in the model"))


def _by_name(table: Table, like: Schema) -> list[int]:
    spelled = {name: column for column, name in enumerate(table.names)}
    wanted, folded = set(like.features), dict[str, list[int]]()
    for column, name in enumerate(table.names):
        if name not in wanted:
            folded.setdefault(fold(name), []).append(column)
    found, absent = [], []
    for name in like.features:
        columns = [spelled[name]] if name in spelled else folded.pop(fold(name), [])
        twin = spelled.get(f"{name}.2") if f"{name}.2" not in wanted else None
        is_repeated = twin is not None and table.given_name(twin) == name
        if len(columns) > 1 or (is_repeated and table.width != len(like.roles)):
            raise InputError(f"More than one column is called {name}. Rename or remove the others.")
        found += columns
        absent += [] if columns else [name]
    if absent:
        raise InputError(
            f"It lacks {count(len(absent), 'column')} that the model needs: {listing(absent)}. "
            f"Its own columns are {listing(table.names)}. Add or rename them."
        )
    return found


def _label_by_name(table: Table, like: Schema, features: set[int]) -> int | None:
    others = [column for column in range(table.width) if column not in features]
    if like.label is not None:
        return next((c for c in others if fold(table.names[c]) == fold(like.label)), None)
    # A model fitted in Python does not know what its label was called.
    fitting = [column for column in others if _holds_labels(table, column, like)]
    fitting = [c for c in fitting if is_label_name(table.names[c])] or fitting
    return fitting[0] if len(fitting) == 1 else None


def _by_position(table: Table, like: Schema, options: Options, label: int | None) -> Reading:
    needed, everything = len(like.features), list(range(table.width))
    dropped = {table.find(column) for column in options.drop}
    columns = [column for column in everything if column not in dropped]
    if len(columns) > needed:
        columns = [column for column in columns if not is_padding(table, column)]
    if len(columns) > needed and (table.header or not like.roles):
        identifiers = find_identifiers(table, columns, spare=True)
        if len(columns) - len(identifiers) >= needed and (
            table.header or len(columns) > needed + 1
        ):
            columns = [column for column in columns if column not in identifiers]
    if label is not None and len(rest := [c for c in columns if c != label]) == needed:
        return rest, label
    # The training file's own layout, with or without the label and the columns left out.
    patterns = (
        [like.roles.replace("-", "")] if like.roles else ["x" * needed + "y", "y" + "x" * needed]
    )
    trials = [(columns, pattern) for pattern in [*patterns, "x" * needed]]
    if "-" in like.roles and (not table.header or len(columns) > needed + 1):
        trials += [(everything, like.roles), (everything, like.roles.replace("y", ""))]
    readings = [
        (
            [column for column, role in zip(some, pattern, strict=True) if role == "x"],
            some[pattern.index("y")] if "y" in pattern else None,
        )
        for some, pattern in trials
        if len(some) == len(pattern)
    ]
    if not readings:
        raise InputError(
            f"It has {count(len(columns), 'column')}, but the model needs "
            f"{count(needed, 'feature')}, with or without the label. Lay the file out as the "
            "training file was, or leave columns out with --drop."
        )
    return _likeliest(table, like, readings, options.labelled)


def _likeliest(table: Table, like: Schema, readings: list[Reading], is_scored: bool) -> Reading:
    """Of the layouts with the right width, the one whose label column holds the model's labels."""
    labelled = [r for r in readings if r[1] is not None and _holds_labels(table, r[1], like)]
    unlabelled = [r for r in readings if r[1] is None and _may_be_identifiers(table, r[0])]
    if labelled and unlabelled and labelled[0][0] != unlabelled[0][0]:
        raise InputError(
            "It has one column fewer than the training file, and that may be the label or the "
            "identifier. Add the missing column, or remove the other one too."
        )
    if len(labelled) > 1 and is_label_name(table.names[0]):
        labelled.reverse()
    if labelled or unlabelled:
        return (labelled or unlabelled)[0]
    label = readings[0][1]
    if label is None:
        return readings[0]
    # Labels that are new to the model must not hide a file that is shifted by one column.
    values = table.profile(label)
    is_placeholder = values.distinct == 1 < values.rows
    is_partly_known = _known_share(table, label, like) > (0 if is_scored else 0.5)
    if is_placeholder or is_partly_known or (like.against_rest and can_be_classes(values)):
        return readings[0]
    raise InputError(
        f"The label should be in {table.title(label)}, but that does not hold the model's classes "
        f"({listing(like.classes)}). Name the label with --label, or remove an extra column "
        "with --drop."
    )


def _holds_labels(table: Table, column: int, like: Schema) -> bool:
    return _known_share(table, column, like) >= 0.9


def _known_share(table: Table, column: int, like: Schema) -> float:
    """The share of cells that are classes of the model, or gaps in their place."""
    find, counts = finder(like.classes, table.decimal_mark), table.profile(column).counts
    known = sum(rows for cell, rows in counts.items() if is_gap(cell) or find(cell) is not None)
    return known / len(table.sample)


def _may_be_identifiers(table: Table, features: list[int]) -> bool:
    others = map(table.profile, set(range(table.width)).difference(features))
    return all(c.distinct >= 0.9 * c.rows and (c.is_whole or c.is_text) for c in others)
