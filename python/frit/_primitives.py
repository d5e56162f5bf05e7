"""The primitives over which frit's definitions of NumPy functions are written.

These are declarations: capture replaces each call with IR (see ext/numeric). Besides them, a
definition may use ufuncs and their methods, operators, indexing, array attributes, `item`,
scalar constructors, `np.dtype`, `np.result_type` and `np.can_cast`.

Ranks, axes and dtypes are known at capture, and axes are already in range and not negative.
Lengths and indices are Python ints that may be known only at run time. Wherever a dtype is taken,
anything that `np.dtype` accepts will do.

A *callback* is inlined once, in a nest of loops whose iterations may run in any order. It takes
a tuple of indices. It may branch, loop and call primitives, but it cannot raise or call out:
Python arithmetic there is unchecked, and so is indexing by integers, which must not be negative.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NoReturn, TypeAlias

import numpy as np

from frit import _core

if TYPE_CHECKING:  # Importing it would add milliseconds to the first call.
    from numpy.typing import DTypeLike

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Shape: TypeAlias = Sequence[Any]
Axes: TypeAlias = Sequence[int]
Callback: TypeAlias = Callable[[tuple[int, ...]], Any]


class CaptureOnlyError(RuntimeError):
    """A primitive was called outside compiled code."""

    def __str__(self) -> str:
        return "this call runs as Python, but gradients and primitives exist only as compiled code"


# What capture knows


def is_constant(x: object, /) -> bool:
    """Return whether the scalar `x` is known at capture."""
    raise CaptureOnlyError


def constant(x: Any, /) -> Any:
    """Return the integer or bool `x` as a constant, specialising on it, or break the graph."""
    raise CaptureOnlyError


def likely(condition: object, /) -> bool:
    """Return true, as a constant, if `condition` is proved or made a precondition of the variant.

    False says nothing: the code that follows must then be right either way.
    """
    raise CaptureOnlyError


def estimate(n: int, /) -> int:
    """Return a constant guess at `n`, for choices of speed only."""
    raise CaptureOnlyError


def evaluate(function: Callable[..., Any], /, *args: Any) -> Any:
    """Return `function(*args)`, run at capture on constants. It is pure, and may raise."""
    raise CaptureOnlyError


def require(condition: object, error: type[Exception], message: str, /, *details: int) -> None:
    """Raise `error` unless `condition` holds; each `{}` in `message` is the next of `details`.

    `error` is IndexError, ValueError, TypeError, ZeroDivisionError, OverflowError, MemoryError
    or LinAlgError; or NotImplementedError, to rerun the call in Python. Up to four details.
    """
    raise CaptureOnlyError


def unsupported(reason: str, /) -> NoReturn:
    """Break the graph."""
    raise CaptureOnlyError


# Making arrays. An `order` lists the axes from outermost to innermost; None is C order.


def empty(shape: Shape | int, dtype: DTypeLike, order: Axes | None = None, /) -> Array:
    """Return an uninitialised array. Checks the shape as NumPy does."""
    raise CaptureOnlyError


def memory_order(*arrays: Any) -> tuple[int, ...]:
    """Return NumPy's 'K' order for the result of broadcasting these arrays and scalars."""
    raise CaptureOnlyError


def asarray(x: Any, dtype: DTypeLike | None = None, /) -> Array:
    """Do as `np.asarray`, for arrays, scalars, ranges, nested sequences and run-time lists."""
    raise CaptureOnlyError


def astype(a: Array, dtype: DTypeLike, order: Axes | None = None, /) -> Array:
    """Return a copy of `a` in `dtype`, casting unsafely."""
    raise CaptureOnlyError


def tabulate(
    shape: Shape | int, dtype: DTypeLike, element: Callback, order: Axes | None = None, /
) -> Array:
    """Return a new array of `element(index)`, cast unsafely. Checks the shape as `empty` does."""
    raise CaptureOnlyError


def nonzero(a: Array, /) -> tuple[Array, ...]:
    """Do as `np.nonzero`, for a rank of one or more."""
    raise CaptureOnlyError


# Elements


def load(a: Array, index: Sequence[Any], /) -> Any:
    """Return one element, unchecked: each index is in range and not negative."""
    raise CaptureOnlyError


def store(a: Array, index: Sequence[Any], value: Any, /) -> None:
    """Set one element, unchecked, casting unsafely."""
    raise CaptureOnlyError


def each(shape: Shape, body: Callback, /) -> None:
    """Run `body` at every index. No iteration may store where another loads or stores."""
    raise CaptureOnlyError


def select(condition: Any, yes: Any, no: Any, /) -> Any:
    """Do as `np.where`, except that three scalars give a scalar, a Python one if both sides are."""
    raise CaptureOnlyError


# Reductions. `ufunc` is add, multiply, minimum, maximum, or a logical or bitwise and, or, xor.
# Over no elements they give its identity, which for minimum and maximum is the dtype's extreme.


def fold(ufunc: np.ufunc, shape: Shape, dtype: DTypeLike, element: Callback, /) -> Any:
    """Return `element(index)`, cast to `dtype` and combined over all indices, as a NumPy scalar."""
    raise CaptureOnlyError


def reduce(ufunc: np.ufunc, a: Array, axes: Axes, dtype: DTypeLike, keepdims: bool, /) -> Any:
    """Return `a`, cast to `dtype` and combined along `axes`: a scalar if no axis is left."""
    raise CaptureOnlyError


def matmul(a: Array, b: Array, /) -> Array:
    """Return the product of stacks of matrices of one dtype, one rank and matching dimensions."""
    raise CaptureOnlyError


# Views


def transpose(a: Array, axes: Axes, /) -> Array:
    """Return the view whose axis `k` is axis `axes[k]` of `a`."""
    raise CaptureOnlyError


def reshape(a: Array, shape: Shape | int, /) -> Array:
    """Do as `a.reshape(shape)`: one length may be -1, and it copies only where NumPy would."""
    raise CaptureOnlyError


def broadcast_shapes(*shapes: Shape) -> tuple[int, ...]:
    """Do as `np.broadcast_shapes`."""
    raise CaptureOnlyError


def broadcast_to(a: Array, shape: Shape | int, /) -> Array:
    """Do as `np.broadcast_to`."""
    raise CaptureOnlyError


def diagonal(a: Array, first: int, second: int, /) -> Array:
    """Return the main diagonal of two axes, as a last axis. It is as writeable as `a`."""
    raise CaptureOnlyError


def windows(a: Array, axis: int, length: int, /) -> Array:
    """Return the windows along `axis`, with a new last axis of `length`, which is known to fit."""
    raise CaptureOnlyError


def read_only(a: Array, /) -> Array:
    """Return a view of all of `a` that cannot be written."""
    raise CaptureOnlyError


def steps(a: Array, /) -> tuple[int, ...]:
    """Return the strides in elements. That of an axis of length 0 or 1 need not be NumPy's."""
    raise CaptureOnlyError


def overlay(a: Array, dtype: DTypeLike, shape: Shape, steps: Shape, /) -> Array:
    """Return any view of the memory that starts at `a`'s first element, and that `a` spans.

    It must be aligned, and if its elements may overlap, be made `read_only` or `tangled`.
    """
    raise CaptureOnlyError


def tangled(a: Array, like: Array, /) -> Array:
    """Return a view of all of `a` that is as writeable as `like`, but breaks if it is written."""
    raise CaptureOnlyError


# Operations that have no NumPy ufunc. They broadcast, promote to floats, and never raise.


def fma(x: Any, y: Any, z: Any, /) -> Any:
    """Return `x * y + z`, rounded once for real floats. Other dtypes multiply and add."""
    raise CaptureOnlyError


def make_complex(real: Any, imag: Any, /) -> Any:
    """Return complex numbers with exactly these parts."""
    raise CaptureOnlyError


def erf(x: Any, /) -> Any:
    """Return the error function."""
    raise CaptureOnlyError


def erfc(x: Any, /) -> Any:
    """Return the complementary error function."""
    raise CaptureOnlyError


def gamma(x: Any, /) -> Any:
    """Return the gamma function."""
    raise CaptureOnlyError


def lgamma(x: Any, /) -> Any:
    """Return the logarithm of the gamma function's magnitude."""
    raise CaptureOnlyError


def digamma(x: Any, /) -> Any:
    """Return the derivative of `lgamma`."""
    raise CaptureOnlyError


# Calling out. The caller makes the outputs, and so states their shapes and dtypes.


def call_loop(
    gufunc: np.ufunc, outputs: Sequence[Array], inputs: Sequence[Array], error: str | None = None, /
) -> None:
    """Run the inner loop of `gufunc` for exactly these dtypes, on equal leading dimensions.

    With `error`, a loop that signals an invalid operation raises `LinAlgError(error)`.
    """
    raise CaptureOnlyError


def call_python(
    function: Callable[..., object],
    outputs: Sequence[Array],
    args: Sequence[Any],
    effects: bool = False,
    /,
) -> None:
    """Have Python run `function(*outputs, *args)`, which fills the outputs and keeps no array.

    `args` are arrays, scalars and objects that exist at capture. `effects` says that the call
    changes something else too, as a draw from a generator does. Its exceptions arrive intact.
    """
    raise CaptureOnlyError


def hold(kind: type, function: Callable[..., object], args: Sequence[Any], /) -> Any:
    """Have Python run `function(*args)`, and return its result, which is of exactly that type.

    It lives until the launch ends, and is good only for passing back to Python and for `draw`.
    """
    raise CaptureOnlyError


def draw(routine: str, source: Any, out: Array, /, *parameters: Any) -> None:
    """Fill `out`, a new array in C order, from a generator by a routine of ext/random.

    A parameter is a float64 or an int64, or a vector of them with an element for each of `out`.
    Without vectors this also runs as Python, and raises `LookupError` if the routine is missing.
    """
    _core.draw(routine, source, out, *parameters)


# Gradients. Capture turns these into the marks of src/autodiff.


def track(inputs: Sequence[Array], /) -> None:
    """Start to follow what depends on `inputs`, which are new arrays of real floats."""
    raise CaptureOnlyError


def differentiably(function: Callable[[], Any], settled: Sequence[Any], /) -> Any:
    """Return `function()`, with the definitions of `frit._library.derivatives` in force.

    Each of `settled` has one type throughout, so that a gradient has one beginning and one end.
    """
    raise CaptureOnlyError


def gradient(
    value: Any, inputs: Sequence[Array], originals: Sequence[Any], /
) -> tuple[tuple[Array, bool], ...]:
    """Return, for each tracked input, the derivative of a NumPy float and whether it was written.

    It is a break if the program could tell that the inputs are only copies of `originals`.
    """
    raise CaptureOnlyError


def is_same(x: object, y: object, /) -> bool:
    """Return true, as a constant, if capture holds the two as one value, even a number."""
    raise CaptureOnlyError


def set_slopes(result: Array, operands: Sequence[Array], slopes: Sequence[Array], /) -> None:
    """State the derivative of `result` by each element of the operands. All are new arrays.

    An operand has the shape of its slopes, and its leading axes are those of the result.
    """
    raise CaptureOnlyError
