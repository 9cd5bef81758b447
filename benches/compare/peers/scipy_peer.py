"""Multiplies by a sparse matrix whenever a line asks for it. Arrays come as files in the folder that is named."""

import sys
from pathlib import Path

import numpy as np
import scipy.sparse


def main(folder: Path, dtype: str, rows: int, cols: int, block: int) -> None:
    starts, columns = (np.fromfile(folder / name, np.int32) for name in ("starts", "columns"))
    values = np.fromfile(folder / "values", dtype)
    if block == 1:
        a = scipy.sparse.csr_matrix((values, columns, starts), shape=(rows, cols))
    else:
        blocks = np.ascontiguousarray(values.reshape(-1, block, block).transpose(0, 2, 1))
        a = scipy.sparse.bsr_matrix((blocks, columns, starts), shape=(rows, cols))
    # Row-major, which is the layout that SciPy works in.
    x = np.ascontiguousarray(np.fromfile(folder / "x", dtype).reshape(-1, cols).T).squeeze()
    y = x
    print(flush=True)
    for line in sys.stdin:
        if line.strip() == "fetch":
            y.T.tofile(folder / "y")
        else:
            y = a @ x
        print(flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], *map(int, sys.argv[3:]))
