"""Text for Graphviz."""

from collections.abc import Iterable


def quote(*lines: str) -> str:
    """A string in which nothing is an escape or an entity."""

    def escape(line: str) -> str:
        printable = "".join(c if c.isprintable() else "\ufffd" for c in line)
        return printable.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")

    return '"' + "\\n".join(map(escape, lines)) + '"'


def digraph(statements: Iterable[str]) -> str:
    return "\n".join(["digraph {", *(f"  {statement};" for statement in statements), "}"])
