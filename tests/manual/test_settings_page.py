"""The table in docs/settings.md comes from the one in C. Run this file to rewrite it."""

import re
from pathlib import Path

from frit import _core

PAGE = Path(__file__).parents[2] / "docs" / "settings.md"
HEADING = "| Name | Default | SOT spelling | Effect |\n|---|---|---|---|\n"


def code(text):
    return f"`{text}`" if text else ""


def current_page():
    rows = "".join(
        f"| {code(name)} | {code(default)} | {code(sot)} | {effect} |\n"
        for name, _, default, sot, effect in _core.setting_table()
    )
    page, tables = re.subn(
        re.escape(HEADING) + r"(\|.*\n)*", lambda _: HEADING + rows, PAGE.read_text("utf-8")
    )
    assert tables == 1
    return page


def test_page_is_current():
    assert PAGE.read_text("utf-8") == current_page(), f"run: python {__file__}"


if __name__ == "__main__":
    PAGE.write_text(current_page(), "utf-8")
