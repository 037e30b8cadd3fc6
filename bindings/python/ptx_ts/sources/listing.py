"""The output of `cuobjdump -ptx`: modules between banners."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ..text import decode
from .source import File, Kind, Source

# A banner, and the lines of properties under it, which end at a blank line or where PTX begins.
_BANNER = re.compile(rb"Fatbin (\w+) code:\r?\n=+\r?\n((?:[a-zA-Z][^\n]*(?:\n|\Z))*)")
_MEMBERS = re.compile(rb"(?:\nmember [^\n]*:\s*)+\Z")
_ARCH = re.compile(rb"^arch = (\S+)", re.MULTILINE)


def is_listing(data: bytes) -> bool:
    # Only names of archive members, warnings or a pasted command come before the first banner.
    banner = _BANNER.search(data, 0, 2**16)
    return banner is not None and b".version" not in data[: banner.start()]


def listed_modules(file: File, kind: Kind = "listing") -> Iterator[Source]:
    for banner, following in pairwise([*_BANNER.finditer(file.data), None]):
        if banner and banner[1] == b"ptx":
            end = following.start() if following else len(file.data)
            if members := _MEMBERS.search(file.data, banner.end(), end):
                end = members.start() + 1
            arch = _ARCH.search(banner[2])
            data = file.data[banner.end() : end]
            yield Source(file, data, kind, banner.end(), decode(arch[1]) if arch else "")
