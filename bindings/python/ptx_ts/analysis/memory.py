"""Where ptxas puts a kernel's parameters, and how much shared and local memory the kernel declares."""

from typing import NamedTuple

from .. import isa
from ..ast.declarations import Parameter, Storage, Variable, VariableDeclaration
from ..ast.structure import Definition, Module
from .dependencies import Dependencies

# Before sm_100, ptxas aligns a parameter's address in the constant bank rather than its offset. Here is where
# the parameters start in that bank, from each architecture on. It shows for alignments above 16.
_BANK_STARTS = ((100, 0), (90, 0x210), (0, 0x160))
# Before sm_90, parameters that take more than this go to a place of their own.
_LARGE_PARAMETERS = 4352
_HANDLE_ALIGN = 4
_DYNAMIC_ALIGN = 16


class ParameterLayout(NamedTuple):
    """A parameter in the buffer that a launch passes. A texture, sampler or surface takes no bytes of it."""

    name: str
    type: str
    size: int
    align: int
    offset: int
    declaration: Parameter | Variable


class Memory(NamedTuple):
    """The bytes that a kernel and the functions that it may call declare."""

    shared: int
    local: int
    has_dynamic_shared: bool


def parameter_layout(kernel: Definition, target: str | None = None) -> list[ParameterLayout]:
    """The parameters as they are laid out in a cubin for `target`."""
    parameters: list[Parameter | Variable] = list(kernel.parameters)
    if not kernel.parenthesized:  # ISA 1.3 and older declare them in the body
        declarations = (each for each in kernel.body.statements if isinstance(each, VariableDeclaration))
        parameters = [each for found in declarations for each in found.variables if each.space == ".param"]
    known = isa.find_target(target) if target else None
    plain = _lay_out(parameters, 0)
    if (
        not known
        or not plain
        or (known.number < 90 and plain[-1].offset + plain[-1].size > _LARGE_PARAMETERS)
    ):
        return plain
    return _lay_out(parameters, next(start for number, start in _BANK_STARTS if known.number >= number))


def _lay_out(parameters: list[Parameter | Variable], start: int) -> list[ParameterLayout]:
    layout = []
    address = start
    for each in parameters:
        is_handle = isa.type_family(each.type) == "opaque"
        size, align = (0, _HANDLE_ALIGN) if is_handle else (each.size or 0, _alignment(each))
        address = _round_up(address, align)
        lengths = "".join(f"[{'' if length is None else length}]" for length in each.dimensions)
        type_ = f"{f'.v{each.vector}' if each.vector else ''}{each.type}{lengths}"
        layout.append(ParameterLayout(each.name, type_, size, align, address - start, each))
        address += size
    return layout


class StaticMemory:
    """Adds up the variables of each kernel of a module."""

    def __init__(self, module: Module) -> None:
        self._dependencies = Dependencies(module)
        # Dynamic shared memory follows the static, which is padded for it in every kernel of the module.
        dynamic = [_alignment(each) for each in module.variables if _is_dynamic(each)]
        self._end_align = max(_DYNAMIC_ALIGN, *dynamic) if dynamic else 1

    def of(self, kernel: Definition) -> Memory:
        dependencies = self._dependencies
        closure = dependencies.closure([kernel], into_kernels=False)
        needed = {each.name for each in closure}
        used: dict[object, Variable] = {}
        unused: list[Variable] = []
        for statement in dependencies.statements(closure):
            _, variables, mentioned = dependencies.contents(statement)
            for each in variables:
                if not isinstance(statement, Definition):
                    if each.name in needed:
                        used[each.name] = each
                elif each.name in mentioned or each.count is not None:
                    used[len(used)] = each
                else:
                    unused.append(each)
        variables = [*used.values(), *unused]  # the order in which ptxas places them
        shared = _extent([each for each in variables if each.space.startswith(".shared")])
        local = _extent([each for each in variables if each.space == ".local"])
        return Memory(_round_up(shared, self._end_align), local, any(map(_is_dynamic, variables)))


def _is_dynamic(variable: Variable) -> bool:
    return variable.space.startswith(".shared") and variable.linkage == ".extern" and not variable.size


def _extent(variables: list[Variable]) -> int:
    end = 0
    for each in variables:
        if each.size:
            align = _alignment(each)
            others = max(0, (each.count or 1) - 1)
            end = _round_up(end, align) + others * _round_up(each.size, align) + each.size
    return end


def _alignment(storage: Storage) -> int:
    return max(storage.align or 1, storage.element_size)


def _round_up(number: int, step: int) -> int:
    return -(-number // step) * step
