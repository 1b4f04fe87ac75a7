"""Imports point one way, in the order of the table in docs/architecture.md, and form no cycle."""

import ast
import re
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def names_used(tree, package):
    """Yield each dotted name that a module imports, and whether that is inside a function."""
    functions = [n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef)]
    deferred = {node for function in functions for node in ast.walk(function)}
    for node in ast.walk(tree):
        match node:
            case ast.Import():
                names = [alias.name for alias in node.names]
            case ast.ImportFrom():
                origin = resolve_name("." * node.level + (node.module or ""), package)
                names = [f"{origin}.{alias.name}" for alias in node.names]
            case ast.Call(func=function, args=[ast.Constant(value=str(name)), *rest]) if (
                ast.unparse(function).split(".")[-1] in ("import_module", "__import__")
            ):
                anchors = [*rest, *(keyword.value for keyword in node.keywords)]
                literal = [a.value for a in anchors if isinstance(a, ast.Constant)]
                names = [resolve_name(name, literal[0] if literal else package)]
            case ast.Attribute(value=ast.Name(id="rosenblatt")):
                names = [f"rosenblatt.{node.attr}"]
            case _:
                names = []
        yield from ((name, node in deferred) for name in names)


def faults(folder, layers):
    """Describe each import of a later layer, each module in no layer, and a cycle if any."""
    depth = {name: place for place, names in enumerate(layers) for name in names}
    used = {}
    for file in sorted(folder.rglob("*.py")):
        parts = file.relative_to(folder.parent).with_suffix("").parts
        tree = ast.parse(file.read_text(encoding="utf-8"))
        module = ".".join(parts).removesuffix(".__init__")
        used[module] = list(names_used(tree, ".".join(parts[:-1])))
    # A public name stands for the module that `rosenblatt` takes it from.
    public = {f"rosenblatt.{name.split('.')[-1]}": name for name, _ in used.pop("rosenblatt", [])}
    used.pop("rosenblatt.__main__", None)

    found, graph = [], {module: set() for module in used}
    for module, names in used.items():
        layer = module.split(".")[1]
        if layer not in depth:
            found.append(f"{module} is in no layer")
        for name, deferred in names:
            target = name if name in used else public.get(name, name)
            while target and target not in used:
                target = target.rpartition(".")[0]
            if target in ("", module):
                continue
            other = target.split(".")[1]
            if deferred and other == "views" and module.endswith(".result"):
                continue  # a result that is asked to display itself
            if depth.get(other, 0) > depth.get(layer, len(layers)):
                found.append(f"{module} imports {target}")
            else:
                graph[module].add(target)
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        found.append("cycle: " + ", ".join(sorted(set(error.args[1]))))
    return found


def test_the_package_keeps_its_layers():
    text = (ROOT / "docs/architecture.md").read_text(encoding="utf-8").partition("\n## ")[0]
    layers = [re.findall(r"`(\w+)", cell) for cell in re.findall(r"(?m)^\| (`.*?) \|", text)]
    assert faults(ROOT / "src/rosenblatt", layers) == []


@pytest.fixture
def check(tmp_path):
    """The faults of a small package to which these files are added."""

    def run(files):
        base = dict.fromkeys(["low/__init__", "low/a", "low/b", "views/__init__", "views/c"], "")
        base["__init__"] = "from rosenblatt.views.c import show"
        for name, text in (base | files).items():
            path = tmp_path / "rosenblatt" / f"{name}.py"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        return faults(tmp_path / "rosenblatt", [["low"], ["views"]])

    return run


@pytest.mark.parametrize(
    "code",
    [
        "import rosenblatt.views.c",
        "import os, rosenblatt.views.c as c",
        "from rosenblatt.views.c import show",
        "from rosenblatt.views.c import *",
        "from rosenblatt.views import c",
        "from ..views import c",
        "from ..views.c import show",
        "from rosenblatt import low, show",
        "import rosenblatt\nrosenblatt.show()",
        "def f():\n    from rosenblatt.views import c",
        "if TYPE_CHECKING:\n    from rosenblatt.views import c",
        "import_module('rosenblatt.views.c')",
        "importlib.import_module('..views.c', __package__)",
        "import_module('.c', package='rosenblatt.views')",
        "__import__('rosenblatt.views.c')",
    ],
)
def test_every_form_of_import_is_seen(check, code):
    assert check({"low/a": code}) == ["rosenblatt.low.a imports rosenblatt.views.c"]


@pytest.mark.parametrize("back", ["from . import a", "def f():\n    import rosenblatt.low.a"])
def test_a_cycle_inside_a_layer_is_seen(check, back):
    found = check({"low/a": "from rosenblatt.low.b import x", "low/b": back})
    assert found == ["cycle: rosenblatt.low.a, rosenblatt.low.b"]


def test_a_module_in_no_layer_is_seen(check):
    assert check({"stray": ""}) == ["rosenblatt.stray is in no layer"]


def test_what_is_allowed(check):
    files = {
        "low/__init__": "from rosenblatt.low.a import x",
        "low/a": "import numpy\nfrom rosenblatt.low import b\nfrom rosenblatt import __version__",
        "low/result": "def show():\n    from rosenblatt.views import c",
        "views/c": "from rosenblatt.low import x, result",
    }
    assert check(files) == []
    assert len(check(files | {"low/result": "from rosenblatt.views import c"})) == 1
