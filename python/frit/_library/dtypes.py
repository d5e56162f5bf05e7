"""Questions about types, which are answered at capture."""

from __future__ import annotations

from typing import Any

import numpy as np

from frit import _primitives as prim

from . import common
from .common import defines


def _dtype_of(x: Any) -> Any:
    return common.strong(x).dtype if common.is_scalar(x) else np.dtype(x)


@defines(np.finfo)
def finfo(dtype: Any) -> Any:
    return prim.evaluate(np.finfo, _dtype_of(dtype))


@defines(np.iinfo)
def iinfo(int_type: Any) -> Any:
    return prim.evaluate(np.iinfo, _dtype_of(int_type))


@defines(np.issubdtype)
def issubdtype(arg1: Any, arg2: Any) -> bool:
    return prim.evaluate(np.issubdtype, arg1, arg2)


@defines(np.promote_types)
def promote_types(type1: Any, type2: Any, /) -> Any:
    return prim.evaluate(np.promote_types, type1, type2)


@defines(np.isscalar)
def isscalar(element: Any) -> bool:
    if common.is_scalar(element) or isinstance(element, str):
        return True
    if element is not None and not isinstance(element, (np.ndarray, tuple, list, dict)):
        prim.unsupported("np.isscalar of this type")
    return False


@defines(np.iscomplexobj)
def iscomplexobj(x: Any) -> bool:
    return common.strong(x).dtype.kind == "c"


@defines(np.isrealobj)
def isrealobj(x: Any) -> bool:
    return not iscomplexobj(x)
