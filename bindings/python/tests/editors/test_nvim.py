"""Real Neovim, in an empty home after `ptx-ts setup nvim`."""

import shutil
import sys

import pytest
from samples import CUDA, CUDA_CAPTURES, KERNEL, KERNEL_CAPTURES, NOT_PTX, locate
from terminal import CUDA_GRAMMAR, build_cuda_parser, nvim, write

pytestmark = pytest.mark.editors


def after_keys(home, text, keys):
    lua = f"""
        vim.api.nvim_feedkeys(vim.keycode([==[{keys}]==]), 'mtx', false)
        return table.concat(vim.fn.getline(1, '$'), '\\n') .. '\\n'"""
    return nvim(home, "a.ptx", text, lua)


def captures(home, name, text, expectations, **options):
    """For each expectation, the PTX captures that win on the characters of its word."""
    lua = """
        vim.treesitter.get_parser(0):parse(true)
        local winners = {}
        for row, line in ipairs(vim.fn.getline(1, '$')) do
          for column = 0, #line do
            local winner = { pattern_id = -1, capture = '' }
            for _, each in ipairs(vim.treesitter.get_captures_at_pos(0, row - 1, column)) do
              if each.lang == 'ptx' and each.pattern_id >= winner.pattern_id then winner = each end
            end
            table.insert(winners, winner.capture)
          end
        end
        return winners"""
    winners = nvim(home, name, text, lua, **options)
    return {each: " ".join({winners[offset] for offset in locate(text, each)}) for each in expectations}


@pytest.mark.parametrize("name", ["a.ptx", "A.PTX"])
def test_colours(nvim_home, name):
    assert captures(nvim_home, name, KERNEL, KERNEL_CAPTURES) == KERNEL_CAPTURES


def test_colours_when_a_plugin_manager_resets_the_paths(nvim_home):
    init = """
        vim.g.ptx_ts_lsp = false
        vim.o.packpath = vim.env.VIMRUNTIME
        vim.opt.runtimepath = { vim.fn.stdpath('data') .. '/site', vim.env.VIMRUNTIME }"""
    assert captures(nvim_home, "a.ptx", KERNEL, KERNEL_CAPTURES, init=init) == KERNEL_CAPTURES


def test_inline_asm(nvim_home, pytestconfig):
    built = pytestconfig.cache.mkdir(CUDA_GRAMMAR) / "cuda.so"
    if not built.exists():
        build_cuda_parser(built)
    site = nvim_home / ".local/share/nvim/site"
    (site / "parser").mkdir()
    shutil.copyfile(built, site / "parser/cuda.so")
    write(site / "queries/cuda/highlights.scm", "(string_literal) @string")
    stock = "(raw_string_literal delimiter: (_) @injection.language (raw_string_content) @injection.content)"
    write(site / "queries/cuda/injections.scm", stock)
    expected = CUDA_CAPTURES | dict.fromkeys(NOT_PTX, "") | {"«bfind»": "function.builtin"}
    assert captures(nvim_home, "a.cu", CUDA + 'auto s = R"ptx(bfind.u32 a, b;)ptx";\n', expected) == expected


def test_cuda_opens_quietly_without_its_parser(nvim_home):
    assert nvim(nvim_home, "a.cu", CUDA, "return vim.bo.syntax") == "cuda"


def test_folds(nvim_home):
    lua = """
        vim.wo.foldmethod = 'expr'
        vim.wait(30000, function() return vim.fn.foldlevel(4) > 0 end)
        local function fold(line) return { vim.fn.foldclosed(line), vim.fn.foldclosedend(line) } end
        local outer = fold(15)
        vim.wo.foldlevel = 1
        return { outer, fold(15) }"""
    assert nvim(nvim_home, "a.ptx", KERNEL, lua) == [[4, 21], [14, 17]]


def test_indenting_a_file(nvim_home):
    text = KERNEL + ".section .debug_str\n{\nname:\n\t.b8 0\n}\n/* one\n   two */\ncall f,\n\t(x);\n"
    assert after_keys(nvim_home, text.replace("\t", ""), "gg=G") == text


def test_indenting_while_typing(nvim_home):
    text = KERNEL.replace("// Doubles a value.\n", "")
    assert after_keys(nvim_home, "", "i" + text.replace("\t", "").replace("<", "<lt>").rstrip()) == text


@pytest.mark.parametrize(
    ("cursor", "keys", "removed"),
    [
        ("tid", "daf", KERNEL[KERNEL.index(".visible") : -1]),
        ("tid", "vifd", KERNEL[KERNEL.index("{") : -1]),
        ("tid", "dia", "%tid.x"),
        ("data", "daa", ".param .u64 data,"),
        ("bra", "dae", "@%p1 bra done;"),
        ("\\s*ret", "die", "ret;"),
        ("Doubles", "dic", "// Doubles a value."),
        ("target", "daf", ""),
    ],
)
def test_text_objects(nvim_home, cursor, keys, removed):
    edited = after_keys(nvim_home, KERNEL, f"<Cmd>call search('{cursor}')<CR>{keys}")
    assert edited == KERNEL.replace(removed, "")


def test_the_users_mappings_come_first(nvim_home):
    init = "vim.g.ptx_ts_lsp = false vim.keymap.set('o', 'af', 'iw')"
    assert nvim(nvim_home, "a.ptx", KERNEL, "return vim.fn.maparg('af', 'o')", init) == "iw"


def test_another_filetype_undoes_everything(nvim_home):
    lua = """
        vim.bo.filetype = 'text'
        return { vim.fn.maparg('af', 'o'), vim.bo.indentexpr, vim.b.ts_highlight or false }"""
    assert nvim(nvim_home, "a.ptx", KERNEL, lua) == ["", "", False]


def test_the_server_is_enabled(nvim_home):
    lua = "local c = vim.lsp.config.ptx_ts return { vim.lsp.is_enabled('ptx_ts'), c.cmd[1], c.filetypes }"
    assert nvim(nvim_home, "a.txt", "", lua, init="") == [True, sys.executable, ["ptx", "cuda"]]


def test_every_query_compiles_and_every_colour_is_one_that_neovim_documents(nvim_home):
    lua = """
        for _, name in ipairs({ 'locals', 'tags', 'folds', 'indents', 'textobjects' }) do
          assert(vim.treesitter.query.get('ptx', name))
        end
        local help = vim.fn.readfile(vim.env.VIMRUNTIME .. '/doc/treesitter.txt')
        return vim.tbl_filter(function(name)
          return vim.fn.match(help, '\\\\V\\\\^@' .. name .. ' ') < 0
        end, vim.treesitter.query.get('ptx', 'highlights').captures)"""
    assert nvim(nvim_home, "a.ptx", KERNEL, lua) == []
