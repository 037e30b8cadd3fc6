"""Helix: files in its runtime folder, and a block at the end of languages.toml."""

import re
import sys
import tomllib
from pathlib import Path
from typing import Any

import msgspec
import tomlkit

from ..text import decode, encode
from .installation import (
    PARSER,
    RUNTIME,
    SERVER_COMMAND,
    Change,
    Plan,
    SetupError,
    checksum,
    files_under,
    plan_files,
    read,
    update,
    xdg_folder,
)

_SERVER = "ptx-ts"
_BEGIN = "# Begin ptx-ts {}. `ptx-ts setup helix` keeps this block; put your own settings below it.\n"
_END = "# End ptx-ts\n"
_BLOCK = re.compile(r"(?:\A|\n)# Begin ptx-ts (\w+)\..*\n((?:.*\n)*?)# End ptx-ts\r?(?:\n|\Z)")

Table = dict[str, Any]


class _Language(msgspec.Struct, rename="kebab"):
    language_servers: list[str | Table] = []


class _Settings(msgspec.Struct, rename="kebab"):
    """The parts of languages.toml that are read here."""

    language: list[_Language] = []
    language_server: Table = {}


def root() -> Path:
    """Helix's configuration folder."""
    return xdg_folder("XDG_CONFIG_HOME", ".config", "APPDATA") / "helix"


def plan(uninstall: bool) -> Plan:
    """How to install or remove the parser, the queries and the settings."""
    parser = f"runtime/grammars/ptx.{'dll' if sys.platform == 'win32' else 'so'}"
    files = {parser: PARSER.read_bytes(), **files_under(RUNTIME / "helix/queries", "runtime/queries")}
    cuda = root() / "runtime/queries/cuda"
    if cuda.is_symlink():  # as a rule to the queries of C++, which would then inherit from themselves
        files = {name: data for name, data in files.items() if (root() / name).parent != cuda}
    changes = plan_files(root(), "runtime/ptx-ts.json", files, uninstall)
    settings = _plan_settings(root() / "languages.toml", uninstall)
    if uninstall:
        return Plan(settings + changes, [])
    kept = {change.path for change in changes if change.action == "keep"}
    if root() / parser in kept:
        raise SetupError(root() / parser, "the queries would not fit this parser; move it away first")
    notes = []
    if (injections := cuda / "injections.scm") in kept or cuda.is_symlink():
        notes.append(f"To colour inline asm, add the line `; inherits: _ptx-asm` to {injections}.")
    if any(path.parent.name == "ptx" for path in kept):
        notes.append("A query of yours that was written for another PTX grammar turns all colours off.")
    return Plan(changes + settings, notes)


def _plan_settings(path: Path, uninstall: bool) -> list[Change]:
    """The user's text is never rewritten: only the block is cut out and put back."""
    old = decode(read(path) or b"")
    found = _BLOCK.search(old)
    before, after = (old[: found.start()], old[found.end() :]) if found else (old, "")
    if found and not (
        found[1] == checksum(encode(found[2].replace("\r\n", "\n"))) and _starts_a_table(after)
    ):
        return [Change("keep", path)]
    own = before + "\n" * bool(after and before and not before.endswith("\n")) + after
    if uninstall:
        if not found:
            return []
        return [update(path, encode(own)) if own or path.is_symlink() else Change("remove", path)]
    user = _parse(path, own, "this is not valid TOML")
    try:
        msgspec.convert(user, _Settings)
    except msgspec.ValidationError as error:
        raise SetupError(path, f"Helix cannot read this: {error}") from None
    body = _block_body(user)
    new = before + "\n" * bool(before) + _BEGIN.format(checksum(encode(body))) + body + _END + after
    _parse(path, new, "write `language` and `language-server` as tables, so that more can be added")
    return [update(path, encode(new))]


def _starts_a_table(text: str) -> bool:
    """If not, the user has added keys to the last table of the block."""
    return re.match(r"(?:\s|#.*)*+(?:\[|\Z)", text) is not None


def _parse(path: Path, text: str, complaint: str) -> Table:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise SetupError(path, f"{complaint}: {error}") from None


def _block_body(user: Table) -> str:
    """Our settings, less those that the user has made. Helix merges the entries that have one name."""
    block: Table = {"language": []}
    if _SERVER not in user.get("language-server", {}):
        command, *arguments = SERVER_COMMAND
        block["language-server"] = {_SERVER: {"command": command, "args": arguments}}
    defaults = tomllib.loads((RUNTIME / "helix/languages.toml").read_text(encoding="utf-8"))
    for language in defaults["language"]:
        name = language["name"]
        own = _settings_of(user, name)
        if name == "cuda" and "scope" in own:
            del language["grammar"]  # they have defined the language, and its grammar with it
        elif name == "cuda":
            # Until now these files were C++, with the user's settings for that.
            identity = ("name", "scope", "file-types", "injection-regex", "shebangs")
            language |= {
                key: value for key, value in _settings_of(user, "cpp").items() if key not in identity
            }
        servers = own.get("language-servers", language["language-servers"])
        if not any(_SERVER in (each, isinstance(each, dict) and each.get("name")) for each in servers):
            servers = [*servers, _SERVER]
        rest = {key: value for key, value in language.items() if key not in own}
        block["language"].append({"name": name, **rest, "language-servers": servers})
    return tomlkit.dumps(block)


def _settings_of(user: Table, name: str) -> Table:
    entries = [entry for entry in user.get("language", []) if entry.get("name") == name]
    return {key: value for entry in entries for key, value in entry.items()}
