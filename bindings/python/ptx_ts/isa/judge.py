"""The verdict on one instruction."""

from collections.abc import Iterator

from .args import UNKNOWN, Arg, Problem, shape_of
from .datatypes import type_bits
from .expressions import Context
from .faults import Fault, conversion_hint
from .judge_modifiers import modifier_problem
from .judge_operands import operand_fault
from .mnemonic import Mnemonic, Signature, lookup
from .operands import Operand
from .registers import special_registers
from .scope import Condition
from .targets import Requirement, Version, find_target, lowest_version, targets_meeting, version_text
from .wording import either, plural

Args = tuple[Arg, ...]
Options = tuple[str, ...] | None


def _arg_of(operand: Operand, args: Args) -> Arg:
    arg = args[operand.index]
    if operand.element is None:
        return arg
    return arg.items[operand.element] if operand.element < len(arg.items) else UNKNOWN


def _context(signature: Signature, args: Args, options: Options = None) -> Context:
    named = {operand.name: _arg_of(operand, args) for operand in signature.operands}
    mode = {} if options is None else {"texmode_independent": "texmode_independent" in options}
    return Context(signature.form.scope, signature.form.instruction.name, signature.values | mode, named)


def _culprit(signature: Signature, condition: Condition) -> Operand | int | None:
    """The first operand, or the position of the first modifier, that a condition names."""
    for name in condition.names:
        if name in signature.match.positions:
            return signature.match.positions[name]
        if condition.reads_operands and (operand := signature.operand(name)):
            return operand
    return None


def _faults(signature: Signature, args: Args) -> Iterator[tuple[Operand, int | None, Fault]]:
    """Each operand that is wrong, with the position of the wrong part in it."""
    for operand in signature.operands:
        whole, shape = args[operand.index], signature.shapes[operand.index]
        if operand.element is not None and shape_of(whole) not in (shape, "?"):
            if operand.element == 0:
                names = [each.name for each in signature.operands if each.index == operand.index]
                wanted = "|".join(names) if shape == "|" else f"[{', '.join(names)}]"
                given = f"has {plural(len(whole.items), 'part')}" if whole.kind == "address" else "is not"
                yield (
                    operand,
                    None,
                    Fault("operand-kind", f"must be written {wanted}, but {{operand}} {given}"),
                )
        elif fault := operand_fault(operand, _arg_of(operand, args)):
            yield operand, fault.element if operand.element is None else operand.element, fault
        elif operand.element == 0 and whole.suffix:
            yield operand, None, Fault("operand-selector", f"cannot have {whole.suffix}")
        elif operand.element == 1 and shape == "|" and [item.kind for item in whole.items] == ["sink"] * 2:
            yield (
                operand,
                None,
                Fault("operand-kind", "cannot be the sink on both sides"),
            )


def _other_width(mnemonic: Mnemonic, operand: Operand, given: str) -> str | None:
    """The same instruction for a register of the given type, if there is one."""
    wanted = operand.type or ""
    other = given if type_bits(given) == type_bits(wanted) else f"{wanted[:2]}{type_bits(given)}"
    if mnemonic.modifiers.count(wanted) != 1 or other == wanted:
        return None
    changed = lookup(mnemonic.opcode, tuple(other if each == wanted else each for each in mnemonic.modifiers))
    same = (signature.operand(operand.name) for signature in changed.signatures)
    return changed.text if any(each and each.type == other for each in same) else None


def _operand_problems(
    mnemonic: Mnemonic, signature: Signature, args: Args, options: Options
) -> list[Problem]:
    problems = []
    for operand, element, fault in _faults(signature, args):
        hint = fault.help
        if fault.given and operand.type and not hint:
            other = _other_width(mnemonic, operand, fault.given)
            hint = conversion_hint(operand.type, fault.given) + (f", or use {other}" if other else "")
        message = f"operand {operand.name} of {mnemonic.text} {fault.text}"
        hint = hint or f"the form is {signature.form}"
        problems.append(Problem(fault.code, message, hint, operand=operand.index, element=element))
    rules = [rule for rule in signature.form.scope.rules if rule.broken.reads_operands]
    if problems or not rules:
        return problems
    context = _context(signature, args, options)
    for rule in rules:
        if rule.broken.holds(context):
            message, hint = f"{mnemonic.text}: {rule.reason}", f"the form is {signature.form}"
            culprit = _culprit(signature, rule.broken)
            if isinstance(culprit, Operand):
                return [
                    Problem("invalid-operand", message, hint, operand=culprit.index, element=culprit.element)
                ]
            return [Problem("invalid-operand", message, hint, culprit)]
    return []


def _count_problem(mnemonic: Mnemonic, count: int) -> Problem:
    signatures = [each for each in mnemonic.signatures if each.form.documented] or mnemonic.signatures
    counts = sorted({len(signature.shapes) for signature in signatures})
    wanted = plural(counts[0], "operand") if len(counts) == 1 else f"{either(map(str, counts))} operands"
    nearest = min(signatures, key=lambda signature: abs(len(signature.shapes) - count))
    message = f"{mnemonic.text} takes {wanted}, but has {count}"
    surplus = counts[-1] if count > counts[-1] else None
    return Problem("operand-count", message, f"the form is {nearest.form}", operand=surplus, unknown=True)


def _ranked(mnemonic: Mnemonic, args: Args, options: Options = None) -> list[tuple[Signature, list[Problem]]]:
    """The signatures that the operands fit; or else the nearest one, with its problems."""
    shapes = tuple(map(shape_of, args))
    candidates = [signature for signature in mnemonic.signatures if len(signature.shapes) == len(args)]
    judged = [(signature, _operand_problems(mnemonic, signature, args, options)) for signature in candidates]
    judged.sort(key=lambda pair: (bool(pair[1]), pair[0].distance(shapes), len(pair[1])))
    return [pair for pair in judged if not pair[1]] or judged[:1]


def resolve(mnemonic: Mnemonic, args: Args) -> Signature | None:
    """Like `Mnemonic.select`, but it also tells signatures apart by their operands' types."""
    return next((signature for signature, _ in _ranked(mnemonic, args)), None)


def _special_names(arg: Arg) -> Iterator[str]:
    if arg.kind == "special" and arg.name in special_registers():
        yield arg.name
    for item in arg.items:
        yield from _special_names(item)


def signature_requirements(signature: Signature, args: Args | None = None) -> tuple[Requirement, ...]:
    """What a signature asks of the header, with these operands or with any."""
    args = args or (UNKNOWN,) * len(signature.shapes)
    entry, modifiers = signature.form.instruction, signature.match.modifiers
    text = entry.opcode + "".join(modifiers)
    found = []
    for gate in signature.form.scope.gates:
        culprit: Operand | int | None = None
        if gate.modifiers:
            culprit = next(
                (position for position, each in enumerate(modifiers) if each in gate.modifiers), None
            )
            if culprit is None:
                continue
        subject = f"{modifiers[culprit]} on {entry.name}" if isinstance(culprit, int) else text
        if condition := gate.condition:
            if not condition.holds(
                _context(signature, args) if condition.reads_operands else signature.match.context
            ):
                continue
            culprit = _culprit(signature, condition) if culprit is None else culprit
            subject = text
            if isinstance(culprit, Operand):
                subject = f"{text} with this operand {culprit.name}"
            elif culprit is not None and len(condition.names) == 1 and not gate.modifiers:
                subject = f"{modifiers[culprit]} on {entry.name}"
        modifier, operand = (None, culprit.index) if isinstance(culprit, Operand) else (culprit, None)
        found.append(Requirement(subject, gate.needs, gate.removed, gate.advice, modifier, operand))
    for index, arg in enumerate(args):
        for name in _special_names(arg):
            found += [
                Requirement(name, each.needs, operand=index)
                for each in special_registers()[name].requirements
            ]
    return tuple(found)


def requirements(mnemonic: Mnemonic, args: Args | None = None) -> tuple[Requirement, ...]:
    """What an instruction asks of the header. Where several forms fit, that of the oldest one.

    Without `args`, what the mnemonic asks whatever its operands are.
    """
    signatures = (
        mnemonic.signatures if args is None else [signature for signature, _ in _ranked(mnemonic, args)]
    )
    options = [signature_requirements(signature, args) for signature in signatures]
    if len(options) == 1:
        return options[0]
    return min(options, key=lambda each: (lowest_version(each) or (99, 0), len(each)), default=())


def _header_problem(
    needed: tuple[Requirement, ...], version: Version | None, target: str | None
) -> Problem | None:
    unmet = [each for each in needed if not each.met(version, target)]
    if not unmet:
        return None
    has_version = f".version {version_text(version)}" if version else ""
    if removed := next((each for each in unmet if each.removed), None):
        header = [has_version] if any(need.version for need in removed.needs) else []
        header += [f".target {target}"] if any(need.targets for need in removed.needs) else []
        message = f"{removed.subject} {removed}, and the file has {' and '.join(header)}"
        return Problem("removed-feature", message, removed.advice, removed.modifier, removed.operand)
    if wrong := [each for each in unmet if not each.met(None, target)]:
        worst = min(wrong, key=lambda each: len(targets_meeting([each])))
        wanted = ", or ".join(dict.fromkeys(need.targets_text() for need in worst.needs))
        message = f"{worst.subject} needs {wanted}, but the target is {target}"
        have = find_target(target or "")
        working = targets_meeting(needed)
        nearest = next((name for name in working if have and name.startswith(have.name.rstrip("af"))), None)
        hint = worst.advice
        if not hint and (choice := nearest or next(iter(working), None)):
            lowest = lowest_version(needed, choice)
            newer = f" and .version {version_text(lowest)}" if lowest and version and lowest > version else ""
            hint = f"it assembles with .target {choice}{newer}"
        unknown = have is not None and have.since is None
        return Problem("needs-target", message, hint, worst.modifier, worst.operand, unknown=unknown)
    worst = max(unmet, key=lambda each: lowest_version([each], target) or (0, 0))
    first = version_text(min(need.version or (0, 0) for need in worst.needs if need.met(None, target)))
    message = f"{worst.subject} needs PTX ISA {first}, but the file has {has_version}"
    hint = worst.advice or f"raise it to .version {first}"
    return Problem("needs-version", message, hint, worst.modifier, worst.operand)


def judge(
    mnemonic: Mnemonic,
    args: Args | None,
    version: Version | None = None,
    target: str | None = None,
    options: Options = None,
) -> tuple[Problem, ...]:
    """What ptxas would hold against an instruction: at most one problem in it, and one with the header.

    `options` are the other words of `.target`. None for any argument leaves that unchecked.
    """
    if not mnemonic.matches:
        return (modifier_problem(mnemonic),)
    if args is None:
        ranked: list[tuple[Signature, list[Problem]]] = [(signature, []) for signature in mnemonic.signatures]
    elif not (ranked := _ranked(mnemonic, args, options)):
        return (_count_problem(mnemonic, len(args)),)
    problems = ranked[0][1][:1]
    if version or target:
        verdicts = [
            _header_problem(signature_requirements(each, args), version, target) for each, _ in ranked
        ]
        if all(verdicts):
            problems += filter(None, verdicts[:1])
    return tuple(problems)
