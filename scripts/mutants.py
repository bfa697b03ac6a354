"""The small wrong changes that can be made to a file, and how to put one into the running program."""

import ast
import copy
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from types import CodeType, FunctionType
from typing import NamedTuple

SOURCE = Path(__file__).resolve().parents[1] / "src"
_SWAPS = {ast.Eq: ast.NotEq, ast.In: ast.NotIn, ast.Is: ast.IsNot, ast.Lt: ast.LtE, ast.Gt: ast.GtE}
_SWAPS |= {after: before for before, after in _SWAPS.items()}
_NAMES = {"any": "all", "all": "any", "min": "max", "max": "min"}
_JUDGING = ("qagate.engine", "qagate.checks")
_WORDING = ("message", "fix", "sources", "files", "suites")


class Trigger(NamedTuple):
    """A mutant acts as the true code does until this node is worked out, with this truth if any."""

    node: ast.expr
    truth: bool | None = None


class Mutant(NamedTuple):
    function: "Function"
    node: ast.AST
    variant: ast.AST
    trigger: Trigger

    def __str__(self) -> str:
        before, after = (ast.unparse(one).split("\n")[0] for one in (self.node, self.variant))
        return f"{self.function.path.relative_to(SOURCE.parent)}:{self.node.lineno}: {before}  =>  {after}"

    def applied(self):
        variant = ast.copy_location(self.variant, self.node)
        return self.function.replaced(copy.deepcopy(self.function.tree, {id(self.node): variant}))


def _when(node: ast.expr, truth: bool) -> Trigger:
    # To leave out an assignment matters whatever its value is.
    assigns = any(isinstance(inner, ast.NamedExpr) for inner in ast.walk(node))
    return Trigger(node, None if assigns else truth)


def _without_an_operand(node: ast.BoolOp, is_condition: bool) -> Iterator[tuple[ast.AST, Trigger]]:
    for operand in node.values:
        rest = [other for other in node.values if other is not operand]
        gives_the_value = operand is node.values[-1] and not is_condition
        trigger = Trigger(operand) if gives_the_value else _when(operand, isinstance(node.op, ast.Or))
        yield ast.BoolOp(node.op, rest) if len(rest) > 1 else rest[0], trigger


def _variants(node: ast.AST, is_condition: bool) -> Iterator[tuple[ast.AST, Trigger]]:
    if isinstance(node, ast.Compare):
        for index, operator in enumerate(node.ops):
            ops = [*node.ops[:index], _SWAPS[type(operator)](), *node.ops[index + 1 :]]
            yield ast.Compare(node.left, ops, node.comparators), Trigger(node)
    elif isinstance(node, ast.BoolOp):
        yield from _without_an_operand(node, is_condition)
    elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        yield node.operand, Trigger(node)
    elif isinstance(node, ast.IfExp):
        yield from ((node.body, _when(node.test, False)), (node.orelse, _when(node.test, True)))
    elif isinstance(node, ast.If):
        yield ast.If(ast.Constant(False), node.body, node.orelse), _when(node.test, True)
    elif isinstance(node, ast.Call) and getattr(node.func, "id", None) in _NAMES:
        yield ast.Call(ast.Name(_NAMES[node.func.id], ast.Load()), node.args, node.keywords), Trigger(node)
    elif isinstance(node, ast.Constant) and node.value == "block":
        yield ast.Constant("warn"), Trigger(node)


def _logic(node: ast.AST, is_condition: bool = False) -> Iterator[tuple[ast.AST, bool]]:
    """Every node but those that only put a finding into words, and whether only its truth is used."""
    is_wording = isinstance(node, ast.keyword) and node.arg in _WORDING
    if is_wording or isinstance(node, ast.JoinedStr | ast.pattern):
        return
    yield node, is_condition
    passes_on = isinstance(node, ast.BoolOp) and is_condition
    negates = isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not)
    conditions = [getattr(node, "test", None), *getattr(node, "ifs", ())]
    for child in ast.iter_child_nodes(node):
        yield from _logic(child, passes_on or negates or child in conditions)


class Function:
    """A function or method as it is written, and the objects that run it."""

    def __init__(
        self, path: Path, tree: ast.FunctionDef, owner: str | None, live: list[FunctionType]
    ) -> None:
        self.path, self.tree, self._owner, self._live = path, tree, owner, live
        self.mutants = [
            Mutant(self, node, *variant)
            for statement in tree.body
            for node, is_condition in _logic(statement)
            for variant in _variants(node, is_condition)
        ]

    @contextmanager
    def replaced(self, tree: ast.FunctionDef) -> Iterator[None]:
        original = self._live[0].__code__
        self._run(self._compiled(tree))
        try:
            yield
        finally:
            self._run(original)

    def _run(self, code: CodeType) -> None:
        for function in self._live:
            function.__code__ = code

    def _compiled(self, tree: ast.FunctionDef) -> CodeType:
        module = ast.parse(f"class {self._owner}: ..." if self._owner else "")
        (module.body[0] if self._owner else module).body = [tree]
        code = compile(ast.fix_missing_locations(module), self.path, "exec")
        for name in filter(None, (self._owner, tree.name)):
            code = next(one for one in code.co_consts if isinstance(one, CodeType) and one.co_name == name)
        return code

    def watched(self, met: set[Trigger]):
        """The true code, which also adds each trigger that it meets to `met`."""
        nodes = list(dict.fromkeys(mutant.trigger.node for mutant in self.mutants))
        tested = {mutant.trigger.node for mutant in self.mutants if mutant.trigger.truth is not None}
        probes = self._live[0].__globals__.setdefault("__probes__", [])
        copies: dict[int, ast.AST] = {}
        tree, numbers = copy.deepcopy(self.tree, copies), {}
        for node in nodes:
            numbers[copies[id(node)]] = len(probes)
            probes.append(_probe(node, node in tested, met))
        return self.replaced(_Probing(numbers).visit(tree))


def _probe(node: ast.expr, is_tested: bool, met: set[Trigger]):
    reached, by_truth = Trigger(node), (Trigger(node, False), Trigger(node, True))

    def probe(value):
        met.add(reached)
        if is_tested:
            met.add(by_truth[bool(value)])
        return value

    return probe


class _Probing(ast.NodeTransformer):
    def __init__(self, numbers: dict[ast.AST, int]) -> None:
        self._numbers = numbers

    def visit(self, node: ast.AST) -> ast.AST:
        self.generic_visit(node)
        if node not in self._numbers:
            return node
        probe = ast.Subscript(
            ast.Name("__probes__", ast.Load()), ast.Constant(self._numbers[node]), ast.Load()
        )
        return ast.copy_location(ast.Call(probe, [node], []), node)


def load(path: Path) -> None:
    import_module(".".join(path.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__"))


def functions_in(path: Path, live: list[FunctionType]) -> Iterator[Function]:
    """Those that have a mutant. The file must have been loaded."""
    own = [one for one in live if one.__code__.co_filename == str(path)]
    for statement in ast.parse(path.read_text(encoding="utf-8")).body:
        owner = statement.name if isinstance(statement, ast.ClassDef) else None
        for tree in statement.body if owner else [statement]:
            if isinstance(tree, ast.FunctionDef):
                first = (tree.decorator_list or [tree])[0].lineno
                running = [
                    one for one in own if (one.__code__.co_firstlineno, one.__name__) == (first, tree.name)
                ]
                if (function := Function(path, tree, owner, running)).mutants:
                    yield function


def caches() -> list:
    """What one of these learned from the true code would hide a mutant, and the other way round."""
    modules = [module for name, module in sys.modules.items() if name.startswith(_JUDGING)]
    found = {one for module in modules for one in vars(module).values() if hasattr(one, "cache_clear")}
    return [one for one in found if one.__module__.startswith(_JUDGING)]
