"""HTML in which every plain string is text."""

import html
from collections.abc import Iterable

from frit._report.model import Kernel
from frit._report.text import kind_of

_NOTABLE_SHARE = 0.05


class Html(str):
    """Markup, which is not escaped again."""


def join(items: Iterable[str], separator: str = "") -> Html:
    return Html(separator.join(x if isinstance(x, Html) else html.escape(x) for x in items))


def tag(name: str, *content: str, **attributes: str) -> Html:
    spelled = "".join(f' {key.rstrip("_")}="{html.escape(v)}"' for key, v in attributes.items())
    return Html(f"<{name}{spelled}>{join(content)}</{name}>")


def chip(kernel: Kernel, hollow: bool = False, share: float = 0.0) -> Html:
    classes = f"chip {kernel.kind}" + " hollow" * hollow
    name = kernel.name + f" {share:.0%}" * (share >= _NOTABLE_SHARE)
    return tag("span", name, class_=classes, title=f"{kind_of(kernel)}, {kernel.where}")
