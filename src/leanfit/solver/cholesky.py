"""A lower Cholesky factor L that grows and shrinks by a row at a time, in O(size²) each.

Each function works in place on the leading `size` rows of a larger array. `indices` is 0, 1, 2, ...
and `ones` is all 1, because these kernels can make no array. See Golub and Van Loan, Matrix
Computations, 4th edition, sections 4.2 and 6.5.
"""

import math

from leanfit.arrays import Floats, Ints
from leanfit.solver.jit import inner
from leanfit.solver.products import add_combination, add_cross, add_multiple, cross_tile, dot

# A column is linearly dependent on the earlier ones if they leave less than this share of its sum
# of squares. It is a judgement, some way above rounding.
DEPENDENT = 1e-11
_PANEL, _STRIP = 64, 16  # `decompose` and `extend` take this many rows at a time.


@inner
def solve_lower(factor: Floats, size: int, vector: Floats) -> None:
    """Replace the vector by L⁻¹ times it."""
    for i in range(size):
        vector[i] = (vector[i] - dot(factor[i], vector, i)) / factor[i, i]


@inner
def solve_upper(factor: Floats, size: int, vector: Floats) -> None:
    """Replace the vector by L'⁻¹ times it."""
    for i in range(size - 1, -1, -1):
        vector[i] /= factor[i, i]
        add_multiple(vector, -vector[i], factor[i], i)


@inner
def decompose(factor: Floats, size: int, indices: Ints, ones: Floats, floor: Floats) -> None:
    """Factor a matrix A, given as -A in the upper triangle. `floor` is scratch.

    A column of L is built as a row of L', because sums of rows vectorise where short dot products
    do not. Earlier panels of columns contribute long dot products, which are made a tile at a time.
    """
    for i in range(size):
        floor[i] = DEPENDENT * abs(factor[i, i]) + 1e-300
    for first in range(0, size, _PANEL):
        panel, rest = indices[first : min(first + _PANEL, size)], indices[first:size]
        if first:
            add_cross(factor, panel, factor, rest, 0, ones[:first], factor[first:], first, size)
        for i in panel:
            row = factor[i]
            add_combination(factor, indices[first:i], i, row[first:], 1, row[i:size])
            row[i] = math.sqrt(max(-row[i], floor[i]))
            scale = -1 / row[i]
            for j in range(i + 1, size):
                factor[j, i] = row[j] = row[j] * scale


@inner
def append(factor: Floats, size: int) -> bool:
    """Turn row `size` from the matrix's into the factor's, and tell whether it is independent.

    A dependent row gets a tiny pivot, so a solve runs far along the direction that it leaves free.
    """
    row = factor[size]
    solve_lower(factor, size, row)
    pivot, floor = row[size] - dot(row, row, size), DEPENDENT * abs(row[size]) + 1e-300
    row[size] = math.sqrt(max(pivot, floor))
    return pivot > floor


@inner
def extend(factor: Floats, done: int, size: int, indices: Ints, ones: Floats) -> None:
    """`append` the rows from `done` to `size`, a tile at a time, so that they share their loads."""
    for first in range(done, size, _STRIP):
        strip = indices[first : min(first + _STRIP, size)]
        for k in range(0, strip[-1] + 1, 4):
            for j in range(max(k - first, 0) // 4 * 4, len(strip), 4):
                tile = cross_tile(factor, strip, j, factor, indices[:size], k, 0, ones[:k])
                for i in range(j, min(j + 4, len(strip))):
                    row = factor[first + i]
                    for column in range(k, min(k + 4, first + i + 1)):
                        rest = row[column] - tile[4 * (i - j) + column - k]
                        for earlier in range(k, column):
                            rest -= row[earlier] * factor[column, earlier]
                        if column < first + i:
                            row[column] = rest / factor[column, column]
                        else:
                            floor = DEPENDENT * abs(row[column]) + 1e-300
                            row[column] = math.sqrt(max(rest, floor))


@inner
def remove(factor: Floats, size: int, removed: int, cosine: Floats, sine: Floats) -> None:
    """Delete a row and its column, by Givens rotations. `cosine` and `sine` are scratch."""
    for i in range(removed, size - 1):
        old, new = factor[i + 1], factor[i]
        for j in range(removed):
            new[j] = old[j]
        carried = old[removed]
        for j in range(removed, i):
            new[j] = cosine[j] * carried + sine[j] * old[j + 1]
            carried = cosine[j] * old[j + 1] - sine[j] * carried
        new[i] = math.sqrt(carried * carried + old[i + 1] * old[i + 1])
        cosine[i], sine[i] = carried / new[i], old[i + 1] / new[i]


@inner
def quadratic_form(block: Floats, size: int) -> tuple[float, int]:
    """Return u'V⁻u and the rank of V, where V⁻ is a generalised inverse.

    V is in the block's lower triangle, which becomes its factor, and u is in the row below it.
    """
    rank = 0
    for i in range(size):
        if append(block, i):
            rank += 1
        else:
            block[i, i] = 1e150  # A dependent row then explains nothing.
    solve_lower(block, size, block[size])
    return dot(block[size], block[size], size), rank
