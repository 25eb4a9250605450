"""Where a project calls a function, and where it defines one. Both go by the function's name."""

import ast
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tracespec.libraries import is_installed
from tracespec.real_files import real_files
from tracespec.syntax.nodes import assignments_in, statements_in, steps_an_environment
from tracespec.syntax.positions import position
from tracespec.syntax.project import project_root, python_files
from tracespec.syntax.scopes import Function
from tracespec.syntax.source import last_name, syntax_of

MOST_FILES = 3_000
MOST_CALLERS = 12  # files that are read


class StatementInFile(NamedTuple):
    """A statement, with the nodes that hold it from the module inwards."""

    file: str
    statement: ast.stmt
    around: tuple[ast.AST, ...]

    @property
    def function(self) -> Function | None:
        return next((node for node in reversed(self.around) if isinstance(node, Function)), None)

    @property
    def position(self) -> str:
        return position(self.file, self.statement.lineno)


def sites_in(file: str) -> tuple[StatementInFile, ...]:
    return _sites(file, syntax_of(file))


@cache
def _sites(file: str, tree: ast.Module) -> tuple[StatementInFile, ...]:
    return tuple(StatementInFile(file, statement, around) for statement, around in statements_in(tree))


def site_at(file: str, line: int) -> StatementInFile | None:
    """The first statement that starts on the line, or whose decorators do."""
    return next((site for site in sites_in(file) if site.statement.lineno >= line), None)


def calls_in(statement: ast.stmt) -> Iterator[ast.Call]:
    """Of a compound statement, only those in its heading."""
    parts = (node for node in ast.iter_child_nodes(statement) if isinstance(node, ast.expr))
    return (node for part in parts for node in ast.walk(part) if isinstance(node, ast.Call))


def calls_to(name: str, file: str) -> list[tuple[StatementInFile, ast.Call]]:
    """Of a function that the file defines: those in that file and, unless it is a whole program, in its users."""

    def calls(files: list[str]) -> list[tuple[StatementInFile, ast.Call]]:
        return [found for each in files for found in _calls_by_name(each, syntax_of(each)).get(name, [])]

    own = [(site, call) for site, call in calls([file]) if getattr(site.function, "name", "") != name]
    if own and steps_an_environment(syntax_of(file)):
        return own
    return own + calls([user for user in _users_of(file, f"{name}(") if not _imports_a_namesake(user, name, file)])


def _imports_a_namesake(user: str, name: str, file: str) -> bool:
    """Whether it takes that name from a module that is neither the file nor a package that holds it."""
    imports = (site.statement for site in sites_in(user) if isinstance(site.statement, ast.ImportFrom))
    modules = {each.module for each in imports if any((alias.asname or alias.name) == name for alias in each.names)}
    homes = Path(file).with_suffix("").parts
    return bool(modules) and all(module and module.rpartition(".")[2] not in homes for module in modules)


@cache
def _calls_by_name(file: str, tree: ast.Module) -> dict[str, list[tuple[StatementInFile, ast.Call]]]:
    found: dict[str, list[tuple[StatementInFile, ast.Call]]] = {}
    for site in _sites(file, tree):
        for call in calls_in(site.statement):
            found.setdefault(last_name(call.func), []).append((site, call))
    return found


def calls_to_instances_of(name: str, file: str) -> list[tuple[StatementInFile, ast.Call]]:
    """Of a class that the file defines, through the variables that it is assigned to."""
    made = [site for site, _ in calls_to(name, file)]
    holders = {(site.file, last_name(each.target)) for site in made for each in assignments_in(site.statement)}
    sites = (site for each in dict.fromkeys(site.file for site in made) for site in sites_in(each))
    return [
        (site, call)
        for site in sites
        for call in calls_in(site.statement)
        if (site.file, last_name(call.func)) in holders
    ]


def arguments_for(positional: list[str], call: ast.Call) -> dict[str, ast.expr]:
    """By the names of the parameters that they are given for."""
    named = {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
    return dict(zip(positional, call.args, strict=False)) | named


def definitions_of(name: str, file: str) -> list[StatementInFile]:
    """Those that a call in the file may mean: its own, or else the nearest."""

    def definitions(files: list[str]) -> list[StatementInFile]:
        sites = (site for each in files for site in sites_in(each))
        return [site for site in sites if isinstance(site.statement, Function) and site.statement.name == name]

    return definitions([file]) or definitions(files_near(file, f"def {name}("))


@cache
def files_near(file: str, text: str) -> list[str]:
    """The project's other files that have the text: those that import this one or that it imports, or the nearest."""
    texts = _texts(file)
    having = [other for other, held in texts.items() if text in held and other != file]
    linked = [other for other in having if _imports(texts[other], file) or _imports(texts.get(file, ""), other)]
    return _nearest(linked or having, file)


@cache
def _users_of(file: str, text: str) -> list[str]:
    """Files that import it, or any that have the text if no other file defines the same name."""
    texts = _texts(file)
    having = [other for other, held in texts.items() if text in held and other != file]
    rivals = [other for other in having if f"def {text}" in texts[other]]
    importing = [other for other in having if _imports(texts[other], file)]
    is_by_name = not rivals or all(
        _nearest([*rivals, file], other) == [file] for other in having if other not in rivals
    )
    return _nearest(importing or [other for other in having if is_by_name and other not in rivals], file)


def _imports(text: str, file: str) -> bool:
    """Whether a text has an import of the file's module, or of a class that the file defines."""
    names = [Path(file).stem, *re.findall(r"^class (\w+)", _texts(file).get(file, ""), re.MULTILINE)]
    return bool(re.search(rf"^[ \t]*(from|import) .*\b({'|'.join(map(re.escape, names))})\b", text, re.MULTILINE))


def _nearest(files: list[str], file: str) -> list[str]:
    shared = {other: len(Path(os.path.commonpath([other, file])).parts) for other in files}
    most = max(shared.values(), default=0)
    return [other for other in files if shared[other] == most][:MOST_CALLERS]


@cache
def _texts(file: str) -> dict[str, str]:
    return {} if is_installed(file) or not os.path.isfile(file) else _texts_under(project_root(Path(file)))


@cache
@real_files()  # which is ten times as quick
def _texts_under(root: Path) -> dict[str, str]:
    """Tests are left out, since they call code in ways of their own."""
    texts = {}
    for path in islice(python_files(root), MOST_FILES):
        with suppress(OSError):
            if path.suffix == ".py" and not path.name.startswith("test_"):
                texts[str(path)] = path.read_text("utf-8", errors="replace")
    return texts
