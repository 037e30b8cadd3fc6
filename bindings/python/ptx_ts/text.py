"""The one way between bytes and text. Any byte survives the round trip."""

from codecs import BOM_UTF8 as BOM

__all__ = ["BOM", "decode", "encode"]


def decode(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")
