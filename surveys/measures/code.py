"""A hash of the code behind a task's measures, found by reading its imports. Nothing is run."""

import ast
import functools
import hashlib
import secrets
import sys
import time
from collections.abc import Iterable, Iterator
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import Path

from surveys.tasks import LOADED_AT

# These are read even where TrustSurvey is itself installed as a library.
OWN_PACKAGES = ("surveys", "stimuli", "workspace", "analysis")
LIBRARY_FOLDERS = ("site-packages", "dist-packages")
MEASURING_MODULE = "surveys.measures.trials"


@functools.cache
def code_digest(module: str) -> str:
    """Return a hash of the folder of the task in this module, what it imports, and the libraries."""
    return digest_of([module, MEASURING_MODULE], _own_folder(module), LOADED_AT)


def _own_folder(module: str) -> str:
    """Return the name of the task's package, or nothing if it is defined elsewhere."""
    parts = module.split(".")
    return ".".join(parts[:3]) if parts[:2] == ["surveys", "tasks"] else ""


def digest_of(modules: Iterable[str], package: str, loaded_at: float) -> str:
    """Return a hash of the modules, of every file in the package, and of all that these import."""
    files = dict(_files_in(package))
    own_modules = [_module_name(name) for name in files if name.endswith(".py")]
    sources, libraries = _reached_from([*modules, *own_modules])
    files |= sources
    digest = hashlib.sha256(repr((sys.version_info[:2], sorted(path.name for path in libraries))).encode())
    for name, path in sorted(files.items()):
        digest.update(name.encode() + hashlib.sha256(path.read_bytes()).digest())
    if any(_changed_since(path, loaded_at) for path in [*files.values(), *libraries]):
        # This process may be running older code, whose values must not pass for those of the files.
        digest.update(secrets.token_bytes())
    return digest.hexdigest()


def _changed_since(path: Path, moment: float) -> bool:
    status = path.stat()
    return any(moment < changed <= time.time() for changed in (status.st_mtime, status.st_ctime))


def _files_in(package: str) -> Iterator[tuple[str, Path]]:
    """Yield the name and path of each of its files, since a measure may read a word list, for example."""
    spec = _find(package) if package else None
    for folder in (spec and spec.submodule_search_locations) or ():
        for path in Path(folder).rglob("[!.]*"):
            if path.is_file() and "__pycache__" not in path.parts:
                yield f"{package}/{path.relative_to(folder).as_posix()}", path


def _module_name(file_name: str) -> str:
    return file_name.removesuffix(".py").replace("/", ".")


def _reached_from(modules: list[str]) -> tuple[dict[str, Path], set[Path]]:
    """Return the file of each module that these lead to, and the records of the installed libraries.

    A library calls others, so every one beside it counts. A record's name holds the library's version.
    """
    sources: dict[str, Path] = {}
    library_folders: set[Path] = set()
    waiting, seen = list(modules), set()
    while waiting:
        name = waiting.pop()
        top = name.partition(".")[0]
        if not top or name in seen or top in sys.stdlib_module_names:
            continue
        seen.add(name)
        waiting.append(name.rpartition(".")[0])
        spec = _find(name)
        if spec is None or not spec.has_location or spec.origin is None:
            continue
        path = Path(spec.origin)
        installed_in = [folder for folder in path.parents if folder.name in LIBRARY_FOLDERS]
        if installed_in and top not in OWN_PACKAGES:
            library_folders.add(installed_in[0])
            continue
        sources[name] = path
        if path.suffix == ".py":
            waiting += _imports(path, spec.parent or "")
    return sources, {record for folder in library_folders for record in folder.glob("*.*-info")}


def _find(name: str) -> ModuleSpec | None:
    """Return where a module is. `find_spec` alone would import the packages above it."""
    package, _, last = name.rpartition(".")
    if not package:
        return find_spec(name)
    above = _find(package)
    if above is None or not above.submodule_search_locations:
        return None
    spec = PathFinder.find_spec(last, list(above.submodule_search_locations))
    if spec:
        spec.name = name
    return spec


@functools.cache
def _imports(path: Path, package: str) -> list[str]:
    """Return every name that the file imports, within functions too. Some of them are not modules."""
    names = []
    try:
        tree = ast.parse(path.read_bytes())
    except SyntaxError:
        return []  # Python cannot import it either.
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            names += [f"{module}.{alias.name}" for alias in node.names]
    return names
