"""A hash of a module's code and of all the project's code that it imports, found without importing any of it."""

import ast
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import trainers
from trainers.data.cache import digest

ROOT = Path(trainers.__file__).parent.parent


def module_file(name: str, root: Path = ROOT) -> Path | None:
    base = root.joinpath(*name.split("."))
    return next((path for path in (base.with_name(f"{base.name}.py"), base / "__init__.py") if path.is_file()), None)


@cache
def fingerprint(*modules: str, root: Path = ROOT) -> str:
    """Comments, docstrings and layout do not count. A user's modules are looked for under `root`."""
    code: dict[str, str] = {}
    waiting = list(modules)
    while waiting:
        name = waiting.pop()
        ours = name.partition(".")[0] == "trainers"
        if name not in code and (ours or root != ROOT) and (path := module_file(name, ROOT if ours else root)):
            code[name], imports = _read(path, name)
            waiting += imports
    return digest(code)[:12]


@cache
def _read(path: Path, name: str) -> tuple[str, list[str]]:
    tree = ast.parse(path.read_bytes())
    package = name.split(".") if path.name == "__init__.py" else name.split(".")[:-1]
    imports: list[str] = []
    for node in ast.walk(tree):
        imports += _imported(node, package)
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node) is not None:
            node.body = node.body[1:]
    return ast.unparse(tree), imports


def _imported(node: ast.AST, package: list[str]) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        parents = package[: len(package) + 1 - node.level] if node.level else []
        base = ".".join([*parents, *filter(None, [node.module])])
        yield base
        yield from (f"{base}.{alias.name}" for alias in node.names)
