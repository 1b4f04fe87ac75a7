"""The built-in data sets, as the text of a CSV file."""

import gzip
from importlib.util import find_spec
from pathlib import Path

from rosenblatt.errors import InputError
from rosenblatt.language import tr
from rosenblatt.reading.wording import listing, quoted

_TYPED = {
    "book": "3,3,+1\n4,3,+1\n1,1,-1\n",  # Li Hang, example 2.1
    "and": "0,0,-1\n0,1,-1\n1,0,-1\n1,1,+1\n",
    "xor": "0,0,-1\n0,1,+1\n1,0,+1\n1,1,-1\n",
}
_NUCLEUS = (
    "radius,texture,perimeter,area,smoothness,compactness,concavity,concave points,symmetry,"
    "fractal dimension"
)
# scikit-learn's files have no column names.
_SHIPPED = {
    "iris": ("iris.csv", "sepal length,sepal width,petal length,petal width,species"),
    "wine": (
        "wine_data.csv",
        "alcohol,malic acid,ash,alcalinity of ash,magnesium,total phenols,flavanoids,"
        "nonflavanoid phenols,proanthocyanins,color intensity,hue,OD280/OD315,proline,class",
    ),
    "breast-cancer": (
        "breast_cancer.csv",
        "".join(
            form.format(measure)
            for form in ("mean {},", "{} error,", "worst {},")
            for measure in _NUCLEUS.split(",")
        )
        + "diagnosis",
    ),
    "digits": ("digits.csv.gz", "".join(f"pixel_{k // 8}_{k % 8}," for k in range(64)) + "digit"),
}
EXAMPLES = [*_TYPED, *_SHIPPED]


def example_text(name: str) -> str:
    key = name.lower().replace("_", "-")
    if key in _TYPED:
        return "x1,x2,y\n" + _TYPED[key]
    if key not in _SHIPPED:
        raise InputError(
            tr(
                "There is no example {name}. Choose from {names}.",
                name=quoted(name),
                names=listing(EXAMPLES, len(EXAMPLES)),
            )
        )
    file, header = _SHIPPED[key]
    package = find_spec("sklearn")  # finds it without the slow import
    if package is None or package.origin is None:
        raise InputError(tr("This example comes with scikit-learn. Install that first."))
    path = Path(package.origin).parent / "datasets" / "data" / file
    if path.suffix == ".gz":
        return f"{header}\n{gzip.decompress(path.read_bytes()).decode()}"
    first, *lines = path.read_text(encoding="ascii").splitlines()
    classes = first.split(",")[2:]  # after the numbers of rows and of features
    rows = (line.rpartition(",") for line in lines)
    return header + "".join(f"\n{values},{classes[int(code)]}" for values, _, code in rows)
