"""The sizes past which a file is refused, or is read otherwise. See docs/input-files.md."""

LINE_BYTES = 64 << 20
COLUMNS = 100_000  # in a table
FEATURE_INDEX = 1 << 26  # in a LIBSVM file
CLASSES = 10_000
CATEGORIES = 1_000  # in one column. Past this, its rare ones are pooled.
# Of all such columns and of text together. Past these, new words are hashed.
TERMS, TERM_BYTES = 1 << 22, 1 << 27
CELLS = 1 << 29  # in a one-hot matrix or a worksheet
EXACT_CELLS = 5_000_000
EXPANSION = 500  # of a compressed file,
EXPANSION_FREE_BYTES = 32 << 20  # once it has grown this large
