"""Adding calls around a program's loops and after its statements. Its own statements stay as they are.

for t in steps:          with _tracespec.loop(0) as _tracespec_0:
    e *= decay               for t in _tracespec_0.over(steps):
                                 if _tracespec_0.tick(): break
                                 e *= decay
                                 if _tracespec_armed[1]: _tracespec.after(1)

The observer is also asked whether to go on after an error: in a statement at the top level of the main program, and
in an iteration of an outermost `for`.
"""

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import CodeType

from tracespec.syntax.nodes import base_name, names_in, parts_of
from tracespec.vocabulary.rates import rate_named

OBSERVER, ARMED = "_tracespec", "_tracespec_armed"
CHEAP_CALLS = {"range", "len", "enumerate", "zip", "list", "keys", "items", "values", "get", "abs", "append", "print"}


@dataclass(frozen=True, eq=False)
class Site:
    """A statement or a loop."""

    file: str
    line: int
    names: frozenset[str]  # all that it mentions
    written: frozenset[str]
    scales: bool  # it multiplies or divides what it stores, as a decay or an update does
    has_calls: bool
    is_simple: bool  # and no loop


def instrumented(tree: ast.Module, file: str, add_site: Callable[[Site], int], is_main: bool = False) -> CodeType:
    transformer = _Instrumenter(file, add_site)
    tree = transformer.visit(tree)
    if is_main:
        tree.body = list(map(_guarded, tree.body))
    return compile(ast.fix_missing_locations(tree), file, "exec", dont_inherit=True)


class _Instrumenter(ast.NodeTransformer):
    def __init__(self, file: str, add_site: Callable[[Site], int]) -> None:
        self._file, self._add_site = file, add_site
        self._depth = 0  # of loops

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        is_compiled = any("jit" in name for decorator in node.decorator_list for name in names_in(decorator))
        return node if is_compiled else self.generic_visit(node)

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        node.body = [
            self.visit(part) if isinstance(part, ast.FunctionDef | ast.ClassDef) else part for part in node.body
        ]
        return node

    def visit_Expr(self, node: ast.Expr) -> ast.AST | list[ast.stmt]:
        return self.visit_Assign(node) if isinstance(node.value, ast.Call) else node

    def visit_Assign(self, node: ast.stmt) -> list[ast.stmt]:
        return [node, self._call_after(node, self._site(node, _scales(node)))]

    visit_AugAssign = visit_AnnAssign = visit_Delete = visit_Assign

    def visit_For(self, node: ast.For | ast.While) -> list[ast.stmt]:
        if _is_a_sweep(node):
            return [node, self._call_after(node, self._site(node, scales=True))]
        index = self._site(node, scales=False)
        run = f"{OBSERVER}_{index}"
        self._depth += 1
        self.generic_visit(node)
        self._depth -= 1
        if isinstance(node, ast.For) and not self._depth:  # only there, since Python limits how deep blocks may nest
            node.body = [_asking_after_an_error(run, node.body)]
        node.body.insert(0, _parsed(f"if {run}.tick(): break", node))
        if isinstance(node, ast.For):
            node.iter = ast.Call(ast.Attribute(ast.Name(run, ast.Load()), "over", ast.Load()), [node.iter], [])
        block = _parsed(f"with {OBSERVER}.loop({index}) as {run}: pass", node)
        assert isinstance(block, ast.With)
        block.body = [node]
        return [block, self._call_after(node, index)]

    visit_While = visit_For

    def _site(self, node: ast.stmt, scales: bool) -> int:
        written = frozenset(base_name(target) for part in ast.walk(node) for target in _targets(part))
        calls = {base_name(part.func) or "get" for part in ast.walk(node) if isinstance(part, ast.Call)}
        names = frozenset(names_in(node))
        return self._add_site(
            Site(self._file, node.lineno, names, written, scales, bool(calls - CHEAP_CALLS), not hasattr(node, "body"))
        )

    @staticmethod
    def _call_after(node: ast.stmt, index: int) -> ast.stmt:
        return _parsed(f"if {ARMED}[{index}]: {OBSERVER}.after({index})", node)


def _targets(node: ast.AST) -> Iterator[ast.expr]:
    if isinstance(node, ast.Assign):
        yield from (part for target in node.targets for part in parts_of(target))
    elif isinstance(node, ast.AugAssign | ast.AnnAssign):
        yield node.target


def _scales(node: ast.AST) -> bool:
    """It may be part of an update."""
    uses_a_rate = isinstance(node, ast.Assign) and any(map(rate_named, names_in(node.value)))
    return _scales_in_place(node) or (uses_a_rate and _has_a_product(node))


def _has_a_product(node: ast.AST) -> bool:
    return any(isinstance(part, ast.Mult | ast.Div) for part in ast.walk(node))


def _scales_in_place(node: ast.AST) -> bool:
    if not _has_a_product(node):
        return False
    if not isinstance(node, ast.Assign):
        return isinstance(node, ast.AugAssign | ast.Expr)
    return any(not isinstance(target, ast.Name) or target.id in names_in(node.value) for target in _targets(node))


def _is_a_sweep(loop: ast.For | ast.While) -> bool:
    """A loop over a table's entries. It counts as one statement, so that it runs at full speed."""
    if not isinstance(loop, ast.For):
        return False
    own = set(names_in(loop.target))
    targets = [target for node in ast.walk(loop) if _scales_in_place(node) for target in _targets(node)]
    has_a_step = any(isinstance(node, ast.Call) and base_name(node.func) == "step" for node in ast.walk(loop))
    is_short = sum(isinstance(node, ast.Assign | ast.AugAssign | ast.Expr) for node in ast.walk(loop)) <= 6
    by_entry = all(isinstance(target, ast.Subscript) and not own.isdisjoint(names_in(target)) for target in targets)
    has_calls_of_its_own = any(isinstance(node, ast.Expr | ast.While) for node in ast.walk(loop))
    is_an_update = any(_scales_in_place(node) and _adds_to_itself(node) for node in ast.walk(loop))
    return bool(targets) and by_entry and is_short and is_an_update and not has_a_step and not has_calls_of_its_own


def _adds_to_itself(node: ast.AST) -> bool:
    return isinstance(node, ast.AugAssign) or (
        isinstance(node, ast.Assign) and base_name(node.targets[0]) in names_in(node.value)
    )


def _guarded(statement: ast.stmt) -> ast.stmt:
    is_first_only = isinstance(statement, ast.ImportFrom) and statement.module == "__future__"
    if is_first_only or (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)):
        return statement
    if isinstance(statement, ast.If) and "__name__" in names_in(statement.test):
        statement.body = list(map(_guarded, statement.body))
        return statement
    return _asking_after_an_error(OBSERVER, [statement])


def _asking_after_an_error(asked: str, statements: list[ast.stmt]) -> ast.stmt:
    block = _parsed(f"try: pass\nexcept Exception:\n if not {asked}.goes_on_after_error(): raise", statements[0])
    assert isinstance(block, ast.Try)
    block.body = statements
    return block


def _parsed(text: str, at: ast.stmt) -> ast.stmt:
    statement = ast.parse(text).body[0]
    for node in ast.walk(statement):
        for field in ("lineno", "end_lineno", "col_offset", "end_col_offset"):
            setattr(node, field, at.lineno if "line" in field else 0)
    return statement
