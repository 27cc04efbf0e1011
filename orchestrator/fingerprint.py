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
    return digest({name: _read(path, name)[0] for name, path in _sources(modules, root).items()})[:12]


def source_files(*modules: str, root: Path = ROOT) -> list[Path]:
    return list(_sources(modules, root).values())


def _sources(modules: tuple[str, ...], root: Path) -> dict[str, Path]:
    """Among installed packages only the modules' own are followed, and not all that those depend on."""
    installed = root == ROOT or root.name in ("site-packages", "dist-packages")
    packages = {name.partition(".")[0] for name in modules}
    found: dict[str, Path] = {}
    waiting = list(modules)
    while waiting:
        package = (name := waiting.pop()).partition(".")[0]
        followed = name not in found and (package in {"trainers", *packages} or not installed)
        if followed and (path := module_file(name, ROOT if package == "trainers" else root)):
            found[name] = path
            waiting += _read(path, name)[1]
    return found


@cache
def _read(path: Path, name: str) -> tuple[str, list[str]]:
    tree = ast.parse(path.read_bytes())
    package = name.split(".") if path.name == "__init__.py" else name.split(".")[:-1]
    imports: list[str] = []
    for node in ast.walk(tree):
        imports += _imported(node, package)
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node) is not None:
            node.body = node.body[1:]
    return digest(_outline(tree)), imports


def _outline(node: object) -> object:
    """The same under every version of Python, whose `ast.dump` and `ast.unparse` differ, so that a laptop and a
    cluster agree."""
    if isinstance(node, ast.AST):
        fields = {name: _outline(value) for name, value in ast.iter_fields(node) if value not in (None, [], "")}
        return [type(node).__name__, fields]
    return list(map(_outline, node)) if isinstance(node, list) else repr(node)


def _imported(node: ast.AST, package: list[str]) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        parents = package[: len(package) + 1 - node.level] if node.level else []
        base = ".".join([*parents, *filter(None, [node.module])])
        yield base
        yield from (f"{base}.{alias.name}" for alias in node.names)
