"""Finding a model's columns in another file."""

from rosenblatt.errors import InputError
from rosenblatt.language import tr, trn
from rosenblatt.reading.cells import finder, fold, is_gap
from rosenblatt.reading.dataset import Options
from rosenblatt.reading.doubts import doubt_far_columns
from rosenblatt.reading.guessing.label import guess_label, is_picture_corner
from rosenblatt.reading.guessing.names import is_label_name
from rosenblatt.reading.guessing.roles import NOT_IN_MODEL, Roles, find_identifiers, given_label
from rosenblatt.reading.problems import problem
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.table import Table
from rosenblatt.reading.wording import listing

Placement = tuple[list[int], int | None]  # The feature columns, and the label column.


def match_roles(table: Table, like: Schema, options: Options) -> Roles:
    """Match the columns by name if both files have a header, and otherwise by position."""
    label, needed = table.label, len(like.features)
    if options.labelled or (table.width > needed and table.find(options.label or "") is not None):
        label = given_label(table, options)
    chosen = table.find_all(options.features)
    has_all_names = needed <= table.width and {*like.features} <= {*(table.header or ())}
    by_name = bool(table.header) and (like.named or has_all_names)
    if is_sure := by_name or len(set(chosen)) == needed:
        features = _by_name(table, like) if by_name else chosen
        label = _label_among_the_rest(table, like, set(features)) if label is None else label
    else:
        features, label = _by_position(table, like, options, label)
        if like.order and table.width > needed + (label is not None):
            features = [features[place] for place in like.order]
        if table.header:
            table.notes.append(tr("The model has no column names, so the header's order was used."))
    if label is not None and label in features:
        raise InputError(
            tr(
                "The model uses {column} as a feature, so it cannot be the label. Check --label.",
                column=table.title(label),
            )
        )
    doubt_far_columns(table, like, features, is_guess=not is_sure)
    columns = (
        dict(zip(like.features, features, strict=True)) if like.has_words or like.dates else {}
    )
    kinds = (
        [columns[name] for name in some] for some in (like.categorical, like.texts, like.dates)
    )
    unused = set(range(table.width)) - {*features, label}
    left_out = {column: NOT_IN_MODEL for column in unused if not table.is_padding(column)}
    return Roles(features, label, left_out, *kinds)


def _by_name(table: Table, like: Schema) -> list[int]:
    spelled = {name: column for column, name in enumerate(table.names)}
    wanted, folded = set(like.features), dict[str, list[int]]()
    for name in spelled.keys() - wanted:
        folded.setdefault(fold(name.lstrip("#%")), []).append(spelled[name])
    found, absent = [], []
    for name in like.features:
        columns = [spelled[name]] if name in spelled else folded.pop(fold(name.lstrip("#%")), [])
        twin = spelled.get(f"{name}.2") if f"{name}.2" not in wanted else None
        is_repeated = twin is not None and table.given_name(twin) == name
        if len(columns) > 1 or (is_repeated and table.width != len(like.roles)):
            raise InputError(
                tr("More than one column is called {name}. Rename or remove the others.", name=name)
            )
        found += columns
        absent += [] if columns else [name]
    if absent:
        # The training file may have been GBK that was read as Windows-1252.
        garbled = {n.encode("gb18030", "replace").decode("cp1252", "replace") for n in table.names}
        remedy = {"encoding": "cp1252"} if garbled.issuperset(absent) else {}
        raise problem(
            trn(
                "It lacks {n:,} column that the model needs: {absent}. Its own columns are {own}. "
                "Add or rename them.",
                "It lacks {n:,} columns that the model needs: {absent}. Its own columns are {own}. "
                "Add or rename them.",
                n=len(absent),
                absent=listing(absent),
                own=listing(table.names),
            ),
            tr("The model has these names in another encoding, which --encoding can match."),
            **remedy,
        )
    return found


def _label_among_the_rest(table: Table, like: Schema, features: set[int]) -> int | None:
    others = [column for column in range(table.width) if column not in features]
    if like.label is not None and table.header:
        return next((c for c in others if fold(table.names[c]) == fold(like.label)), None)
    fitting = [column for column in others if _holds_labels(table, column, like)]
    likely = [c for c in fitting if is_label_name(table.names[c]) or like.roles[c : c + 1] == "y"]
    fitting = likely or fitting
    return fitting[0] if len(fitting) == 1 else None


def _by_position(table: Table, like: Schema, options: Options, label: int | None) -> Placement:
    needed, everything = len(like.features), list(range(table.width))
    dropped = {*table.find_all(options.drop), *table.row_names}
    columns = [column for column in everything if column not in dropped]
    if like.texts and needed == 1:  # The text is in the longest column, wherever that is.
        text = max(columns, key=lambda c: sum(map(len, table.sample.cells(c))) * (c != label))
        return [text], _label_among_the_rest(table, like, {text}) if label is None else label
    if len(columns) > needed:
        columns = [column for column in columns if not table.is_padding(column)]
    if len(columns) > needed + (not table.header) and (table.header or not like.roles):
        identifiers = find_identifiers(table, columns, True)
        if len(columns) - len(identifiers) >= needed:
            columns = [column for column in columns if column not in identifiers]
    if label is not None and len(rest := [c for c in columns if c != label]) == needed:
        return rest, label
    # Try the training file's layout, with and without its label and its unused columns.
    own = like.roles.replace("-", "") or "x" * needed + "y"
    if len(columns) == needed + 1 and (not like.roles or is_picture_corner(table, columns)):
        ends = [c for c in (columns[0], columns[-1]) if _holds_labels(table, c, like)]
        if ends and (guess_label(table, columns) if ends[1:] else ends[0]) == columns[0]:
            own = "y" + "x" * needed
    trials = [(columns, own), (columns, "x" * needed)]
    if "-" in like.roles and (not table.header or len(columns) > needed + 1):
        trials += [(everything, like.roles), (everything, like.roles.replace("y", ""))]
    layouts = [_placement(some, roles) for some, roles in trials if len(some) == len(roles)]
    if not layouts:
        raise InputError(
            tr(
                "It has {columns}, but the model needs {features}, with or without the label. Lay "
                "the file out as the training file was, or pick the columns with --features.",
                columns=trn("{n:,} column", "{n:,} columns", n=len(columns)),
                features=trn("{n:,} feature", "{n:,} features", n=needed),
            )
        )
    return _likeliest(table, like, layouts, options.labelled)


def _placement(columns: list[int], roles: str) -> Placement:
    features = [column for column, role in zip(columns, roles, strict=True) if role == "x"]
    return features, columns[roles.index("y")] if "y" in roles else None


def _likeliest(table: Table, like: Schema, layouts: list[Placement], is_scored: bool) -> Placement:
    """Prefer a layout whose label column holds the model's classes, then one with no label."""
    labelled = [p for p in layouts if p[1] is not None and _holds_labels(table, p[1], like)]
    spare = ((p, set(range(table.width)).difference(p[0])) for p in layouts if p[1] is None)
    unlabelled = [p for p, rest in spare if all(table.profile(c).is_distinct for c in rest)]
    if labelled and unlabelled and labelled[0][0] != unlabelled[0][0]:
        raise InputError(
            tr(
                "It has one column fewer than the training file, and that may be the label or the "
                "identifier. Name the label with --label, or the identifier with --drop."
            )
        )
    features, label = (labelled or unlabelled or layouts)[0]
    if labelled or label is None:
        return features, label
    # Labels that are new to the model must not hide a file that is shifted by one column.
    values = table.profile(label)
    least_share = 0 if is_scored else 0.5
    is_partly_known = like.against_rest or _holds_labels(table, label, like, least_share)
    if values.distinct == 1 < values.rows or (is_partly_known and values.can_be_classes):
        return features, label
    others = [c for c in (features[0], features[-1]) if _holds_labels(table, c, like)]
    raise problem(
        tr(
            "The label should be in {column}, but that does not hold the model's classes "
            "({classes}). Name the label with --label, or remove an extra column with --drop.",
            column=table.title(label),
            classes=listing(like.classes),
        ),
        **({"label": table.reference(others[0])} if others else {}),
    )


def _holds_labels(table: Table, column: int, like: Schema, share: float = 0.89) -> bool:
    """Whether more than this share of the cells are classes of the model, or gaps."""
    find, counts = finder(like.classes, table.decimal_mark), table.profile(column).counts
    known = sum(rows for cell, rows in counts.items() if is_gap(cell) or find(cell) is not None)
    return known > share * len(table.sample)
