"""NumPy, MATLAB and IDX files."""

import gzip
import io
import struct

import numpy as np
import pytest
from scipy import sparse
from scipy.io import savemat

from rosenblatt import InputError, read_dataset

X = np.arange(18.0).reshape(6, 3) % 7
Y = np.array([0, 1, 2, 0, 1, 2])
PICTURES = np.arange(24, dtype=np.uint8).reshape(6, 2, 2)


def npz(**arrays):
    np.savez(file := io.BytesIO(), **arrays)
    return file.getvalue()


def mat(**arrays):
    savemat(file := io.BytesIO(), arrays, do_compression=True)
    return file.getvalue()


def idx(array, code=8):
    return struct.pack(f">HBB{array.ndim}I", 0, code, array.ndim, *array.shape) + array.tobytes()


both = pytest.mark.parametrize("save", [npz, mat])


@both
@pytest.mark.parametrize(
    "names",
    [
        "x_train y_train x_test y_test",
        "X_train Y_train X_test Y_test",
        "train_images train_labels test_images test_labels",
        "trainX trainY testX testY",
        "train_set_x train_set_y test_set_x test_set_y",
        "train train_labels test test_labels",
        "Xtr ytr Xte yte",
        "X y Xtest ytest",
        "X y Xval yval",
    ],
)
def test_the_purpose_picks_the_pair(read, save, names):
    names = names.split()
    file = save(**dict(zip(names, [X, Y, -X[:4], Y[:4]], strict=True)))
    train = read(file)
    assert (train.X.tolist(), train.y.tolist()) == (X.tolist(), Y.tolist())
    assert f"Read the arrays {names[0]} and {names[1]}, and not {names[2]}" in train.summary[1]
    assert read(file, like=train.schema).X.tolist() == (-X[:4]).tolist()
    assert len(read(file, like=train.schema, sheet="train").X) == 6
    sheets = train.summary[1].split("`sheet` picks from ")[1].rstrip(".").split(", ")
    assert [len(read(file, sheet=sheet).X) for sheet in sheets] == [6, 4]


@both
def test_test_rows_come_before_validation_rows(read, refusal, save):
    file = save(X=X, y=Y, Xval=X[:5], yval=Y[:5], Xtest=X[:4], ytest=Y[:4])
    assert len(read(file, like=read(file).schema).X) == 4
    assert "Give `sheet` one of X, validation, test" in refusal(file, sheet="other")


@both
def test_test_rows_with_no_labels(read, refusal, save):
    file = save(x_train=X, y_train=Y, x_test=X[:4])
    like = read(file).schema
    assert read(file, like=like, labelled=False).X.tolist() == X[:4].tolist()
    assert "no labels for x_test. For arrays with labels, give `sheet` train" in refusal(
        file, like=like
    )


@both
@pytest.mark.parametrize(
    "arrays",
    [
        {"fea": X, "gnd": Y[:, None]},
        {"data": X, "images": PICTURES, "target": Y},
        {"X": X, "y": Y, "train": [0, 1, 2], "test": [3, 4, 5]},
        {"table": np.column_stack([X, Y])},
        {"X": X.T, "y": Y},
        {"X": X, "y": np.eye(3)[Y]},
        {"X": X, "y": 2 * np.eye(3)[Y] - 1},
        {"X": X.T, "y": np.eye(3)[Y].T},
    ],
)
def test_layouts_of_one_table(read, save, arrays):
    data = read(save(**arrays))
    assert (data.X.tolist(), data.y.tolist()) == (X.tolist(), Y.tolist())


@both
def test_pictures_with_the_examples_last(read, save):
    data = read(save(X=np.moveaxis(PICTURES, 0, -1), y=Y))
    assert data.X.tolist() == PICTURES.reshape(6, 4).tolist()


@both
@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"data": X, "features": X, "y": Y}, "Either data or features may hold the features"),
        ({"X": X, "labels": Y, "target": Y}, "Either labels or target may hold the labels"),
        ({"X": X, "answers": Y}, "none is named as the labels of X"),
        ({"X": X, "labels": ["a", "b", "c"]}, "Give each row of X one label"),
        ({"X": X, "y": np.ones((6, 3))}, "Give each row of X one label"),
        ({"X": PICTURES}, "pictures and no labels"),
        ({"X": X * 1j, "y": Y}, "real numbers"),
        ({"X": X[:0], "y": Y[:0]}, "no data rows"),
    ],
)
def test_unclear_arrays_are_refused(refusal, save, arrays, message):
    assert message in refusal(save(**arrays))


def test_matlab_labels(read):
    assert read(mat(X=X, y=Y.astype(float))).classes == ["0", "1", "2"]
    species = np.array(["setosa", "virginica"] * 3, object)[:, None]
    assert read(mat(meas=X, species=species)).y.tolist() == species[:, 0].tolist()


def test_matlab_sparse_matrices(read, refusal):
    for features in (sparse.csc_array(X), sparse.csc_array(X.T)):
        data = read(mat(fea=features, gnd=sparse.csc_array(Y[:, None])))
        assert (data.X.tolist(), data.y.tolist()) == (X.tolist(), Y.tolist())
    assert "as LIBSVM" in refusal(mat(X=sparse.csc_array((10**8, 10)), y=Y))


def test_a_square_matlab_matrix(read, refusal):
    assert "X's rows or its columns" in refusal(mat(X=X[:3], y=Y[:3]))
    assert read(mat(X=X[:3], y=Y[:3, None])).X.tolist() == X[:3].tolist()


def test_matlab_files_that_cannot_be_read(refusal):
    assert "'-v7'" in refusal(b"MATLAB 7.3 MAT-file".ljust(512) + b"\x89HDF")
    assert "damaged" in refusal(mat(X=X, y=Y)[:-9])
    assert "data is not a matrix" in refusal(mat(data={"X": X, "y": Y}))
    assert "expands" in refusal(mat(X=np.zeros((5_000_000, 1))))


@pytest.mark.parametrize(
    ("images", "labels"),
    [
        ("train-images-idx3-ubyte.gz", "train-labels-idx1-ubyte.gz"),
        ("train-images.idx3-ubyte", "train-labels.idx1-ubyte"),
        ("t10k-images.idx3-ubyte", "t10k-labels-idx1-ubyte.gz"),
    ],
)
def test_idx_images_find_their_labels(tmp_path, images, labels):
    for name, array in ((images, PICTURES), (labels, Y.astype(np.uint8))):
        (tmp_path / name).write_bytes((gzip.compress if ".gz" in name else bytes)(idx(array)))
    data = read_dataset(tmp_path / images)
    assert (data.X.tolist(), data.y.tolist()) == (PICTURES.reshape(6, 4).tolist(), Y.tolist())
    with pytest.raises(InputError, match=f"Give the images file, .*{images}"):
        read_dataset(tmp_path / labels)
    (tmp_path / labels).write_bytes(idx(np.zeros(5, np.uint8)))
    with pytest.raises(InputError, match=f"6 images, but {labels} holds 5"):
        read_dataset(tmp_path / images)
    (tmp_path / labels).unlink()
    with pytest.raises(InputError, match=r"Put t\w+-labels.idx1-ubyte.* in the same folder"):
        read_dataset(tmp_path / images)
    unlabelled = read_dataset(tmp_path / images, like=data.schema, labelled=False)
    assert unlabelled.X.tolist() == data.X.tolist()


def test_idx_values_are_big_endian(read):
    like = read(npz(X=X, y=Y)).schema
    assert read(idx(X.astype(">f4"), 0x0D), like=like, labelled=False).X.tolist() == X.tolist()


def test_idx_files_that_cannot_be_read(refusal):
    assert "not a whole IDX file" in refusal(idx(PICTURES)[:-1])
    assert "named like train-images-idx3-ubyte" in refusal(idx(PICTURES))
