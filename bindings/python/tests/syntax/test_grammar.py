"""The grammar reads what ptxas reads."""

import re

import pytest
import tree_sitter
from spellings import probes, verdict

import tree_sitter_ptx
from ptx_ts.sources.reading import read_sources
from ptx_ts.syntax.parser import parse_tree
from support import ROOT, case_files, corpus_files, needs_corpus

CASE = re.compile(r"^=+\n(.*?)\n=+\n(.*?)\n-+\n(.*?)(?=^===|\Z)", re.DOTALL | re.MULTILINE)
TREES = [case for path in sorted(ROOT.glob("test/corpus/*.txt")) for case in CASE.findall(path.read_text())]


@pytest.mark.parametrize(("name", "text", "tree"), TREES, ids=[case[0] for case in TREES])
def test_the_trees_of_the_test_corpus(name, text, tree):
    assert str(parse_tree(text.encode()).root_node) == " ".join(tree.split())


def node_kinds():
    language = tree_sitter.Language(tree_sitter_ptx.language())
    ids = filter(language.node_kind_is_named, range(language.node_kind_count))
    return {language.node_kind_for_id(each) for each in ids if language.node_kind_is_visible(each)}


def test_the_test_corpus_has_every_kind_of_node():
    assert node_kinds() <= set(re.findall(r"\((\w+)", "".join(tree for *_, tree in TREES)))


@pytest.mark.parametrize("text", probes().values(), ids=probes())
def test_a_spelling_parses_if_ptxas_parses_it(text):
    if verdict(text) != "semantics":
        assert parse_tree(text.encode()).root_node.has_error == (verdict(text) == "syntax")


@pytest.mark.parametrize("row", case_files("valid"), ids=lambda row: row["path"])
def test_valid_cases_parse(row):
    assert not parse_tree(row["file"].read_bytes()).root_node.has_error


@needs_corpus
def test_the_corpus_parses():
    readable = ("tornado", "gcc", "nvrtc", "cuobjdump")
    rows = [row for row in corpus_files() if row["ptxas"] == "ok" or any(w in row["path"] for w in readable)]
    sources = (source for row in rows for source in read_sources(str(row["file"])))
    assert [each.path for each in sources if parse_tree(each.data).root_node.has_error] == []


def test_the_docs_name_every_kind_of_node():
    page = (ROOT / "docs" / "queries.md").read_text()
    assert [kind for kind in sorted(node_kinds()) if not re.search(f"`{kind}[?*]?`", page)] == []
