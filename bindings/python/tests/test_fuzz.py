"""The chain of parse, check, format and parse again, on damaged text."""

from hypothesis import example, given, settings
from hypothesis import strategies as st

import ptx_ts
from ptx_ts.text import decode
from support import case_files

SEEDS = [decode(row["file"].read_bytes()) for row in case_files("valid")]
SCRAPS = [
    *';,:{}[]()<>@!|-+=._"#%\n\r\f ',
    "/*",
    "*/",
    "//",
    "é",
    "\udce9",
    "%0",
    "0",
    "1.0",
    "a",
    ".b32",
    ".func",
]


@st.composite
def damaged_texts(draw):
    text = draw(st.sampled_from(SEEDS))
    for _ in range(draw(st.integers(1, 4))):
        start, other = (draw(st.integers(0, len(text))) for _ in range(2))
        scrap = draw(
            st.sampled_from(SCRAPS) | st.integers(0, 40).map(lambda n, t=text, o=other: t[o : o + n])
        )
        text = text[:start] + scrap + text[start + draw(st.integers(0, 12)) :]
    return text


def run_chain(text):
    try:
        module = ptx_ts.parse(text, tolerant=True)
    except ptx_ts.InputError:
        return
    assert ptx_ts.unparse(module.replace(statements=list(module.statements))) == text
    codes = {each.code for each in ptx_ts.check(module)}
    try:
        ptx_ts.parse(text)
    except ptx_ts.PtxSyntaxError:
        assert "syntax" in codes
        return
    formatted = ptx_ts.format_module(module)
    again = ptx_ts.parse(formatted)
    assert (again, ptx_ts.format_module(again)) == (module, formatted)
    assert ptx_ts.from_json(ptx_ts.to_json(module)) == module


@settings(max_examples=1500)
@given(damaged_texts())
@example('//\n#1 "",')
@example("//\n.b4%a,")
def test_the_chain(text):
    run_chain(text)
