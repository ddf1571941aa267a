import pytest
from alone import bare_kernel


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    with bare_kernel(tmp_path_factory.mktemp("student")) as run_alone:
        yield run_alone
