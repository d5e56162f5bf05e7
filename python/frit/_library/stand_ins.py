"""The base of the classes whose instances stand in for containers that are written in C.

Capture treats such an instance as any other, except that the program sees `_frit_stands_for` as its
type, and that after the launch Python is handed what its method `_as_real` makes of it. With no
such method, it cannot leave compiled code.
"""

from __future__ import annotations

from typing import Any, ClassVar, NoReturn

from frit import _primitives as prim


class StandIn:
    _frit_stands_for: ClassVar[type]

    def _as_sequence(self) -> Any:
        """Return what NumPy would make an array of."""
        prim.unsupported("an array made from this container")

    def __getattr__(self, name: str) -> NoReturn:
        prim.unsupported(f"the attribute '{name}' of this container")

    def __eq__(self, other: object) -> NoReturn:
        prim.unsupported("comparing this container")
