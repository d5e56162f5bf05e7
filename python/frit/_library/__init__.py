"""NumPy, `math` and the numeric builtins, as plain Python over `frit._primitives`.

Capture inlines these definitions, so they fuse and differentiate like the user's own code, and
whatever depends only on ranks, dtypes and constants evaluates away. Three rules hold throughout:

- A definition matches NumPy in dtype, in scalar or array, in view or copy, and in exception type.
- An argument that it cannot honour is left out of its signature, or meets `prim.unsupported`.
- A branch on a length may be taken at run time, so both sides give one rank and one dtype.

Importing every module would cost more than the rest of a first call, so each is imported when
capture meets a callable that `index` lists for it.
"""
