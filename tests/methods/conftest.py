from tests.solver.conftest import one_blas_thread  # noqa: F401
