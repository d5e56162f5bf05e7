"""The operand sets that the rows run on."""

import numpy as np

# Name: dtype, layout, and the rows and columns of `a`.
SETS = {
    "float64": (np.float64, "C", 3, 4),
    "float32": (np.float32, "F", 3, 4),
    "int16": (np.int16, "strided", 3, 4),
    "bool": (np.bool_, "C", 3, 4),
    "complex128": (np.complex128, "reversed", 3, 4),
    "special": (np.float64, "C", 3, 4),
    "empty": (np.float64, "C", 0, 4),
    "large": (np.float64, "C", 37, 70),
}

FLOATS = [0.0, -0.0, 0.5, -0.5, 1.0, -1.0, 2.0, 2.5, 2.675, -3.0, 8.0, 1000.0, 1e-300, 1e18]
FLOATS += [float("inf"), float("-inf"), float("nan")]
INTEGERS = [0, 1, -1, 2, 12, -18, 25, 35, 1 << 40, (1 << 62) - 1]


def _laid_out(values, layout):
    if layout == "strided":
        return np.repeat(values, 2, axis=-1)[..., ::2]
    if layout == "reversed":
        return np.flip(np.flip(values).copy())
    return np.array(values, order=layout)


def operands(name):
    """Return fresh operands by the names that rows use."""
    dtype, layout, rows, columns = SETS[name]
    rng = np.random.default_rng(5)

    def sample(*shape, diagonal=0):
        values = rng.normal(0, 2, shape)
        if diagonal:
            values += diagonal * np.eye(rows)
        if dtype is np.complex128:
            values = values + 1j * rng.normal(size=shape)
        return _laid_out(values > 0 if dtype is np.bool_ else values.astype(dtype), layout)

    found = {
        "a": sample(rows, columns),
        "b": sample(rows, columns),
        "c": sample(2, rows, columns),
        "s": sample(rows, rows, diagonal=4 * rows),
        "v": sample(columns),
        "w": sample(columns),
        "m": _laid_out(rng.random((rows, columns)) < 0.6, layout),
        "i": np.array([2, 0, -1, 2]),
        "x": dtype(2.5),
        "n": 5,
        "rng": np.random.default_rng(6),
        "legacy": np.random.RandomState(6),
    }
    if name == "special":
        found["a"][:] = [[np.inf, -0.0, 0.5, np.nan], [np.nan] * 4, [-np.inf, 0.0, 2.5, -1.0]]
        found["b"][0, :2] = np.inf, np.nan
        found["v"][1:3] = np.nan, np.inf
    return found
