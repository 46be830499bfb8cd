import pytest

from nntool.files.mat.variables import has_matio, import_matio


@pytest.fixture
def matio():
    if not has_matio():
        pytest.skip("mat-io is not installed")
    return import_matio()
