"""How a request about a document is given its answer."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from lsprotocol import types

from .documents import Document


class Client(NamedTuple):
    """`folders` are the paths of its workspace."""

    capabilities: types.ClientCapabilities
    folders: list[str]


class Notice(Exception):
    """There is no answer, and the user should be told why."""


Answer = Callable[[Document, Any, Client], Any]
A = TypeVar("A", bound=Answer)

FEATURES: list[tuple[str, object, Answer]] = []


def answers(method: str, options: object = None) -> Callable[[A], A]:
    """Have a function called with the document, the parameters and the client of each such request."""

    def register(answer: A) -> A:
        FEATURES.append((method, options, answer))
        return answer

    return register
