"""Imports point one way, in the order of the table in docs/architecture.md."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_no_layer_imports_one_below_it():
    text = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    rows = [re.findall(r"`(\w+)", cell) for cell in re.findall(r"(?m)^\| (`.*?) \|", text)]
    depth = {name: place for place, names in enumerate(rows) for name in names}
    package, faults = ROOT / "src/rosenblatt", []
    for file in package.rglob("*.py"):
        layer = file.relative_to(package).parts[0].removesuffix(".py")
        tree = ast.parse(file.read_text(encoding="utf-8"))
        for node in ast.walk(tree) if not layer.startswith("_") else []:
            if isinstance(node, ast.ImportFrom) and node.module.startswith("rosenblatt"):
                used = [*node.module.split("."), node.names[0].name][1]
                displaying = used == "views" and node not in tree.body and file.stem == "result"
                if depth.get(used, 0) > depth[layer] and not displaying:
                    faults.append(f"{file.relative_to(package)} imports {node.module}")
    assert not faults
