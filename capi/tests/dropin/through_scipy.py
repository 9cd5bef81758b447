"""Plain SciPy calls, checked by products that use no BLAS."""

import numpy as np
from scipy import linalg


def times(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("ik,kj->ij", a, b, optimize=False)


def assert_close(found: np.ndarray, expected: np.ndarray, scale: float) -> None:
    assert np.abs(found - expected).max() <= len(found) * np.finfo(found.dtype).eps * scale


def check(dtype: type, n: int) -> None:
    real, imaginary = np.random.default_rng(1).uniform(-1, 1, (2, n, n))
    a = (real + 1j * imaginary if np.issubdtype(dtype, np.complexfloating) else real).astype(dtype)
    b, definite = a[:, :3], a + a.conj().T + 3 * n * np.eye(n, dtype=dtype)
    for lower in (False, True):
        assert_close(times(definite, linalg.cho_solve(linalg.cho_factor(definite, lower), b)), b, 1)

    x = linalg.lu_solve(linalg.lu_factor(a), b.conj(), trans=2)
    assert_close(times(a.conj().T, x), b.conj(), np.abs(x).sum(0).max())

    q, r = linalg.qr(a[:, : n // 2])
    assert_close(times(q, r), a[:, : n // 2], 1)
    assert_close(times(q.conj().T, q), np.eye(n), 1)


def check_failures() -> None:
    partial, info = linalg.lapack.dpotrf(np.array([[4.0, 10.0], [10.0, 1.0]]))
    assert info == 2 and partial[0].tolist() == [2, 5]
    assert linalg.lapack.dgetrf(np.array([[0.0, np.inf], [0.0, 1.0]]))[2] == 1


check_failures()
for scalar in (np.float32, np.float64, np.complex64, np.complex128):
    check(scalar, 257)
print("all checks passed")
