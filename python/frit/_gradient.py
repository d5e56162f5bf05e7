"""`frit.grad`, `frit.value_and_grad` and `frit.vjp`. The work is in `frit._library.gradients`."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any

from frit._errors import require_callable
from frit._jit import jit


def _compiled(prefix: str, body: Callable[..., Any], fn: Callable[..., Any], *settings: Any) -> Any:
    require_callable(fn, prefix)
    bound: Any = functools.partial(body, fn, *settings)
    functools.update_wrapper(bound, fn, updated=())
    bound.__name__ = bound.__qualname__ = f"{prefix}_{getattr(fn, '__name__', type(fn).__name__)}"
    code = getattr(inspect.unwrap(fn), "__code__", None)
    bound._argument_names = code.co_varnames[: code.co_argcount] if code else ()  # For capture.
    return jit(bound, fullgraph=True)


def grad(
    fn: Callable[..., Any], argnums: int | Sequence[int] = 0, has_aux: bool = False
) -> Callable[..., Any]:
    """Return a compiled function for the gradient of `fn`, which returns one real number.

    `argnums` is the position of the argument to differentiate by, or several, for a tuple of
    gradients. Each is an array or a float, or nested tuples, lists and dicts of those. With
    `has_aux`, `fn` returns `(value, aux)` and the new function returns `(gradient, aux)`.
    """
    from frit._library import gradients

    return _compiled("grad", gradients.gradient_at, fn, gradients.positions(argnums), has_aux)


def value_and_grad(
    fn: Callable[..., Any], argnums: int | Sequence[int] = 0, has_aux: bool = False
) -> Callable[..., Any]:
    """As `grad`, but the new function returns what `fn` does, and then the gradient."""
    from frit._library import gradients

    return _compiled("value_and_grad", gradients.both_at, fn, gradients.positions(argnums), has_aux)


def vjp(fn: Callable[..., Any], *primals: Any, has_aux: bool = False) -> tuple[Any, ...]:
    """Return `fn(*primals)` and its pullback, and with `has_aux` the second result of `fn` too.

    The pullback maps cotangents shaped like the result to a tuple of gradients, one for each
    primal. Each call of it runs `fn` again, on copies of the primals as they were.
    """
    from frit._library import gradients

    kind: Any = getattr(fn, "__code__", type(fn))
    forward, backward = _compiled_for_vjp(kind)
    return gradients.result_and_pullback(forward, backward, fn, primals, has_aux)


@functools.lru_cache(maxsize=128)
def _compiled_for_vjp(code: object) -> tuple[Callable[..., Any], Callable[..., Any]]:
    """Return two functions that take the user's as an argument, so its closures share them."""
    from frit._library import gradients

    return jit(gradients.call, fullgraph=True), jit(gradients.pull_back, fullgraph=True)
