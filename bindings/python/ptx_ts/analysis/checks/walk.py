"""Going through statements in order: where each may stand, and the scopes that they open."""

from ...ast import directives as d
from ...ast.instruction import Instruction
from ...ast.node import Statement
from ...ast.structure import Block, Definition, Error, Kernel, KernelPrototype

# Importing these registers their checks.
from . import addresses, debug, functions, header, labels, text, tuning, variables  # noqa: F401
from .context import DAMAGED, Context, checks, checks_of
from .instructions import report_verdict, verdicts_under
from .names import Scope
from .operands import Meanings

# What cannot stand in a body, and its name.
_MODULE_ONLY: dict[type, str] = {
    d.VersionDirective: ".version",
    d.AddressSize: ".address_size",
    d.FileDirective: ".file",
    d.Section: ".section",
    d.DwarfSection: "@@DWARF",
    d.DwarfData: "@@DWARF",
    d.SourceSection: ".nv_intermediate_source_section",
    d.MetadataSection: ".metadata_section",
    KernelPrototype: "a kernel's prototype",
}
_STATIC_SHARED_BYTES = 48 * 2**10


def check_statement(statement: Statement, context: Context) -> None:
    """Check anything but an instruction, a `.loc` or a block."""
    kind: type = type(statement)
    for check in checks_of(kind):
        check(statement, context)
    if isinstance(statement, Definition):
        outer, context.function, context.shared = context.function, statement, {}
        check_block(statement.body.statements, context, statement)
        _note_if_unclosed(statement.body, context)
        if isinstance(statement, Kernel):
            _check_shared_memory(statement, context)
        context.function = outer


def check_block(statements: tuple[Statement, ...], context: Context, owner: Definition | None = None) -> None:
    """Check a body, or a block in one. Nearly all the time of checking is spent in this loop."""
    outer = context.scope
    context.scope = scope = Scope(outer, statements)
    scope.meanings = meanings = Meanings(context)
    if owner:
        functions.declare_parameters(owner, context)
    verdicts, meaning = verdicts_under(context.header), meanings.__getitem__
    for statement in statements:
        if isinstance(statement, Instruction):
            mnemonic, operands, guard = statement._parts
            if verdict := verdicts[mnemonic, guard and meaning(guard), *map(meaning, operands)]:
                report_verdict(verdict, statement, meanings, context)
        elif type(statement) is d.Loc:
            debug.check_loc(statement, context)
        else:
            _check_in_body(statement, context)
            verdicts = verdicts_under(context.header)
    scope.meanings = {}  # they refer to the context, and the command runs without the collector
    context.scope = outer


def _check_in_body(statement: Statement, context: Context) -> None:
    if isinstance(statement, Block):
        check_block(statement.statements, context)
        _note_if_unclosed(statement, context)
        return
    what = "a definition" if isinstance(statement, Definition) else _MODULE_ONLY.get(type(statement))
    if what:
        at = ("name",) if isinstance(statement, Definition | d.Section) else ()
        advice = "move it out, or close the function before it"
        context.report(
            "misplaced", f"{what} cannot stand in a function", statement, at, advice, unless=DAMAGED
        )
    check_statement(statement, context)


@checks(Error)
def error_is_noted(error: Error, context: Context) -> None:
    context.broken.append((context.locator.place(error), error.text))


def _note_if_unclosed(block: Block, context: Context) -> None:
    """A `}` that the parser had to invent is the one syntax error that leaves no `Error` node."""
    origin, last = block.origin, block.statements[-1].origin if block.statements else None
    if origin and block.is_untouched:
        closed = origin.source.data[origin.end - 1 : origin.end] == b"}" and not (
            last and last.end == origin.end
        )
        if not closed:
            context.broken.append((context.locator.place(block), ""))


def _check_shared_memory(kernel: Kernel, context: Context) -> None:
    if (context.header.target or "a").endswith("a"):
        return  # these targets allow more
    used = (symbol.storage for symbol in context.shared.values() if symbol.defined)
    size = sum(storage.size or 0 for storage in used if storage)
    if size > _STATIC_SHARED_BYTES:
        message = f"{kernel.name} uses more than {_STATIC_SHARED_BYTES} bytes of static shared memory"
        advice = "declare it `.extern .shared` with no length, and give its size at launch"
        context.report("memory-limit", message, kernel, ("name",), advice)
