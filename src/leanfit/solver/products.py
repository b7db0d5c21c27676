"""Vector and matrix products over chosen columns, which BLAS would need copied side by side.

`xt` is the design transposed, (terms, rows), so that a column is contiguous. Columns go four at a
time, to share each load between several sums, and a short last group repeats its last column. The
plain loops at the top stand in for NumPy, because the kernels can make no array.
"""

from leanfit.arrays import Floats, Ints
from leanfit.solver.jit import inner

BLOCK = 992  # Rows go this many at a time, so that a second pass finds them in the CPU's cache.
_PANEL = 48  # This many columns of a block stay in that cache while all the others pass by.


@inner
def fill(values: Floats, value: float) -> None:
    for i in range(len(values)):
        values[i] = value


@inner
def copy(source: Floats, out: Floats) -> None:
    for i in range(len(out)):
        out[i] = source[i]


@inner
def total_of(values: Floats) -> float:
    total = 0.0
    for i in range(len(values)):
        total += values[i]
    return total


@inner
def dot(a: Floats, b: Floats, length: int) -> float:
    total = 0.0
    for i in range(length):
        total += a[i] * b[i]
    return total


@inner
def add_multiple(out: Floats, multiple: float, a: Floats, length: int) -> None:
    for i in range(length):
        out[i] += multiple * a[i]


@inner
def _four(xt: Floats, columns: Ints, first: int, start: int) -> tuple[Floats, ...]:
    """Return four of the `columns`, from the one at `first`, each from the row `start` on."""
    last = len(columns) - 1
    return (
        xt[columns[first]][start:],
        xt[columns[min(first + 1, last)]][start:],
        xt[columns[min(first + 2, last)]][start:],
        xt[columns[min(first + 3, last)]][start:],
    )


@inner
def _four_of(coef: Floats, first: int, count: int, stride: int) -> tuple[float, ...]:
    """Return the four coefficients that go with `_four`. A repeated column gets 0."""
    return (
        coef[first * stride],
        coef[(first + 1) * stride] if first + 1 < count else 0.0,
        coef[(first + 2) * stride] if first + 2 < count else 0.0,
        coef[(first + 3) * stride] if first + 3 < count else 0.0,
    )


@inner
def add_combination(
    xt: Floats, columns: Ints, start: int, coef: Floats, stride: int, out: Floats
) -> None:
    """Add X coef[::stride] to `out`, over len(out) rows from `start`."""
    for j in range(0, len(columns), 4):
        a, b, c, d = _four(xt, columns, j, start)
        of_a, of_b, of_c, of_d = _four_of(coef, j, len(columns), stride)
        for i in range(len(out)):
            out[i] += of_a * a[i] + of_b * b[i] + of_c * c[i] + of_d * d[i]


@inner
def add_combinations(
    xt: Floats, columns: Ints, start: int, stop: int, coef: Floats, out: Floats
) -> None:
    """Do `add_combination` for each row of `out`, over rows start:stop. Three share each load."""
    width, count = len(out), len(columns)
    for k in range(0, width - 2, 3):
        first, second, third = out[k][start:stop], out[k + 1][start:], out[k + 2][start:]
        for j in range(0, count, 4):
            a, b, c, d = _four(xt, columns, j, start)
            u, v = _four_of(coef[k:], j, count, width), _four_of(coef[k + 1 :], j, count, width)
            w = _four_of(coef[k + 2 :], j, count, width)
            for i in range(len(first)):
                ai, bi, ci, di = a[i], b[i], c[i], d[i]
                first[i] += u[0] * ai + u[1] * bi + u[2] * ci + u[3] * di
                second[i] += v[0] * ai + v[1] * bi + v[2] * ci + v[3] * di
                third[i] += w[0] * ai + w[1] * bi + w[2] * ci + w[3] * di
    for k in range(width // 3 * 3, width):
        add_combination(xt, columns, start, coef[k:], width, out[k][start:stop])


@inner
def add_dots(xt: Floats, columns: Ints, start: int, vector: Floats, out: Floats) -> None:
    """Add X' vector to `out`, over len(vector) rows from `start`."""
    for j in range(0, len(columns), 4):
        a, b, c, d = _four(xt, columns, j, start)
        with_a = with_b = with_c = with_d = 0.0
        for i in range(len(vector)):
            with_a += a[i] * vector[i]
            with_b += b[i] * vector[i]
            with_c += c[i] * vector[i]
            with_d += d[i] * vector[i]
        sums = (with_a, with_b, with_c, with_d)
        for k in range(min(4, len(columns) - j)):
            out[j + k] += sums[k]


@inner
def cross_tile(
    zt: Floats, left: Ints, j: int, xt: Floats, right: Ints, k: int, start: int, weight: Floats
) -> tuple[float, ...]:
    """Return the 4 × 4 tile of Z[left]' W X[right] at (j, k), by rows, over len(weight) rows."""
    a, b, c, d = _four(zt, left, j, start)
    e, f, g, h = _four(xt, right, k, start)
    ae = af = ag = ah = be = bf = bg = bh = ce = cf = cg = ch = de = df = dg = dh = 0.0
    for i in range(len(weight)):
        wa, wb, wc, wd = weight[i] * a[i], weight[i] * b[i], weight[i] * c[i], weight[i] * d[i]
        ei, fi, gi, hi = e[i], f[i], g[i], h[i]
        ae, af, ag, ah = ae + wa * ei, af + wa * fi, ag + wa * gi, ah + wa * hi
        be, bf, bg, bh = be + wb * ei, bf + wb * fi, bg + wb * gi, bh + wb * hi
        ce, cf, cg, ch = ce + wc * ei, cf + wc * fi, cg + wc * gi, ch + wc * hi
        de, df, dg, dh = de + wd * ei, df + wd * fi, dg + wd * gi, dh + wd * hi
    return ae, af, ag, ah, be, bf, bg, bh, ce, cf, cg, ch, de, df, dg, dh


@inner
def add_group_dots(
    xt: Floats,
    columns: Ints,
    start: int,
    stop: int,
    vectors: Floats,
    indices: Ints,
    ones: Floats,
    out: Floats,
) -> None:
    """Add X'v over rows start:stop to `out`, for each row v of `vectors`, as (columns, vectors).

    The vectors must sum to zero, so that the last product follows from the others.
    """
    width, last = len(vectors), len(vectors) - 1
    for first in range(start, stop, BLOCK):
        weight = ones[: min(stop - first, BLOCK)]
        for j in range(0, len(columns), 4):
            for k in range(0, last, 4):
                tile = cross_tile(xt, columns, j, vectors, indices[:last], k, first, weight)
                for row in range(min(4, len(columns) - j)):
                    for column in range(min(4, last - k)):
                        out[(j + row) * width + k + column] += tile[4 * row + column]
                        out[(j + row) * width + last] -= tile[4 * row + column]


@inner
def _add_cross_of_one(
    column: Floats, xt: Floats, right: Ints, start: int, weight: Floats, out: Floats
) -> None:
    """Add column' W X[right] to `out`, over len(weight) rows from `start`."""
    for k in range(0, len(right), 4):
        a, b, c, d = _four(xt, right, k, start)
        with_a = with_b = with_c = with_d = 0.0
        for i in range(len(weight)):
            value = weight[i] * column[i]
            with_a += a[i] * value
            with_b += b[i] * value
            with_c += c[i] * value
            with_d += d[i] * value
        sums = (with_a, with_b, with_c, with_d)
        for place in range(min(4, len(right) - k)):
            out[k + place] += sums[place]


@inner
def add_cross(
    zt: Floats,
    left: Ints,
    xt: Floats,
    right: Ints,
    start: int,
    weight: Floats,
    out: Floats,
    shift: int,
    lower: int,
) -> None:
    """Add Z[left]' W X[right] to out[:, shift:], over len(weight) rows from `start`.

    W is diag(weight). Tiles more than `lower` to the right of the diagonal are skipped.
    """
    if len(left) == 1:  # A tile would do four times the work.
        _add_cross_of_one(zt[left[0]][start:], xt, right, start, weight, out[0][shift:])
        return
    for panel in range(0, len(left), _PANEL):
        for k in range(0, len(right), 4):
            for j in range(max((k - lower) // 4 * 4, panel), min(panel + _PANEL, len(left)), 4):
                tile = cross_tile(zt, left, j, xt, right, k, start, weight)
                for row in range(min(4, len(left) - j)):
                    for column in range(min(4, len(right) - k)):
                        out[j + row, shift + k + column] += tile[4 * row + column]
