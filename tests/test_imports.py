"""Imports run one way, as docs/architecture.md says."""

import ast

from support.reference import ROOT

LAYERS = [
    {"errors", "limits", "files", "palette"},
    {"algebra"},
    {"history"},
    {"methods", "report"},
    {"search"},
    {"excel"},
    {"page"},
    set(),  # every other module at the top of the package
    {"teach", "audit", "portfolio"},
    {"cli"},
    {"__init__", "__main__"},
]


def layer_of(part):
    return next((at for at, parts in enumerate(LAYERS) if part in parts), LAYERS.index(set()))


def test_no_module_imports_from_a_layer_above_it():
    upward = [
        (path.name, node.module)
        for path in (ROOT / "etsbook").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("etsbook.")
        if layer_of(node.module.split(".")[1])
        > layer_of(path.relative_to(ROOT / "etsbook").parts[0].removesuffix(".py"))
    ]
    assert not upward
