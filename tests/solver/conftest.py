import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(scope="module", autouse=True)
def one_blas_thread():
    """Limit BLAS as a study does. On such small matrices, further threads only spin."""
    with threadpool_limits(1, "blas"):
        yield
