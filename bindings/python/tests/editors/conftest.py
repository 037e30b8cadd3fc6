"""Homes in which `ptx-ts setup` has run."""

import pytest
from terminal import set_up


@pytest.fixture
def nvim_home(tmp_path):
    set_up(tmp_path, "nvim")
    return tmp_path


@pytest.fixture
def helix_home(tmp_path):
    set_up(tmp_path, "helix")
    return tmp_path
