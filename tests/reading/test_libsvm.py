import io
import os
import subprocess
import sys
from decimal import Context, Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_svmlight_file

from rosenblatt.reading.formats.libsvm import batches
from rosenblatt.reading.scanning.pairs import parse

FLOATS = st.floats(allow_nan=False, allow_infinity=False, min_value=-1e308, max_value=1e308)


def values_of(numbers):
    block = "".join(f"1 1:{number}\n" for number in numbers).encode()
    return next(batches([block])).values


def same_bits(numbers):
    return values_of(numbers).tobytes() == np.array(list(map(float, numbers))).tobytes()


@given(
    st.lists(
        st.from_regex(
            r"[+-]?([0-9]{1,25}\.?|[0-9]{0,9}\.[0-9]{1,30})([eE]([+-]?[0-9]{1,2}|-3[0-9]{2}))?",
            fullmatch=True,
        ),
        min_size=1,
        max_size=5,
    )
)
def test_any_decimal_is_read_as_python_reads_it(numbers):
    assert same_bits(numbers)


def test_floats_of_every_size_and_the_ties_between_them():
    bits = np.random.default_rng(0).integers(0, 0x7FE << 52, 20_000)
    floats = np.concatenate([bits.view(float), 2.0 ** np.arange(-1074, 1023)])
    numbers = [form % value for value in floats.tolist() for form in ("%r", "%.15g", "%.18e")]
    exactly = Context(prec=800)
    for value in [*floats[:3000].tolist(), 2.0**53, 2.0**60, 1 - 2.0**-53]:
        tie = exactly.divide(exactly.add(Decimal(value), Decimal(np.nextafter(value, np.inf))), 2)
        numbers += [f"{tie:.{digits}e}" for digits in (16, 18, 19, 30, 780)]
    assert same_bits(numbers)


def test_seventeen_digits_stay_in_compiled_code():
    values = np.random.default_rng(0).normal(size=5000).tolist()
    assert not len(parse("".join(f"1 1:{value:.17g}\n" for value in values).encode()).undecided)


ROWS = st.tuples(
    st.sampled_from(["1", "+1", "-1", "2.0"]),
    st.sampled_from(["", " qid:7"]),
    st.dictionaries(st.integers(0, 40), FLOATS, max_size=6),
    st.sampled_from([" ", "\t", "  "]),
    st.sampled_from(["\n", " \n", "\r\n", " # 1:2\n", "\n\n# note\n"]),
)


def test_files_are_read_as_scikit_learn_reads_them(read, small_blocks):
    @given(st.lists(ROWS, max_size=30))
    def check(rows):
        def text(order):
            return "1 3:1\n-1 2:1\n" + "".join(
                label + query + "".join(f"{gap}{k}:{row[k]!r}" for k in order(row)) + end
                for label, query, row, gap, end in rows
            )

        X, y = load_svmlight_file(io.BytesIO(text(sorted).encode()))
        data = read(text(list))
        assert data.X.shape == X.shape
        for part in ("data", "indices", "indptr"):
            assert np.array_equal(getattr(data.X, part), getattr(X, part))
        assert np.array_equal(data.y, y)

    check()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1 2:1 x", "Line 203: 'x' is not a pair"),
        ("1 -2:1", "Line 203: '-2:1' is not a pair"),
        ("1 2:", "Line 203: the value in '2:' is not a finite number"),
        ("1 2:nan", "Line 203: the value in '2:nan'"),
        ("1 2:1e999", "Line 203: the value in '2:1e999'"),
        ("1 2:1,5", "Line 203: the value in '2:1,5'"),
        ("1 5:1 2:1 5:2", "Line 203 has the index 5 twice"),
        ("1 1000000000000:1", "Line 203: '1000000000000:1' has an index above 67,108,864"),
        ("1,2 1:1", "Line 203 has several labels"),
        (" 1:1", "Line 203: the label is missing"),
        ("python 1:1", "Line 203: the label 'python' is unlike the others"),
    ],
)
def test_errors_give_the_line(refusal, small_blocks, line, message):
    assert message in refusal("# note\n\n" + "1 1:1\n-1 2:1\n" * 100 + line + "\n1 1:1\n")


def test_continuous_labels_are_refused(refusal):
    assert "continuous" in refusal("".join(f"{k / 7} 1:1\n" for k in range(50)))
    assert "more than 10,000" in refusal("".join(f"{k} 1:1\n" for k in range(10_001)))


def test_the_model_fixes_the_base_and_the_width(read, refusal):
    from_0, from_1 = read("1 0:1\n-1 2:1").schema, read("1 1:1\n-1 3:1").schema
    assert (from_0.names, from_1.names) == (["x0", "x1", "x2"], ["x1", "x2", "x3"])
    assert read("1 1:5", like=from_0).X.toarray().tolist() == [[0, 5, 0]]
    assert read("1:5 9:1", like=from_1).X.toarray().tolist() == [[5, 0, 0]]
    assert read("1\n-1", like=from_1).X.toarray().tolist() == [[0, 0, 0]] * 2
    assert "Line 2 has the index 0" in refusal("1 1:1\n1 0:1", like=from_1)


def test_words_as_labels_and_exact_values(read):
    data = read("cat qid:1 2:0.1 # 1:9\n狗 1:−3", exact=True)
    assert (data.classes, data.exact) == (["cat", "狗"], [[0, Fraction(1, 10)], [-3, 0]])


def test_a_time_of_day_does_not_make_a_table_libsvm(read):
    data = read("2024-01-01 10:00,5,a\n2024-01-01 11:00,6,b\n", drop=1)
    assert data.X.tolist() == [[5], [6]]


FUZZ = """
import random
from rosenblatt import InputError
from rosenblatt.reading.formats.libsvm import batches

random.seed(0)
pieces = [*"0123456789:::   \\n\\n#.-+eq\\0,", "qid:", "1:1", "e-330", "e308", "9" * 20]
blocks = ["".join(random.choices(pieces, k=random.randrange(14))) for _ in range(3000)]
blocks += ["1\\n" * 999, "1: " * 999, "1:1 " * 999, "1:\\n" * 999, "q", "1 q", "1 1:1e"]
accepted = 0
for block in blocks:
    try:
        accepted += len(list(batches([block.encode()])))
    except InputError:
        pass
print(accepted)
"""


def test_fuzzing_with_bounds_checks(request):
    # Numba's cache does not know of the setting, so checked code needs a folder of its own.
    folder = request.config.cache.mkdir("numba-bounds")
    env = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(folder)}
    assert 100 < int(subprocess.check_output([sys.executable, "-c", FUZZ], env=env)) < 3000
