"""NumPy, `math` and the numeric builtins, written over the primitives."""
