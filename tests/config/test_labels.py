import re

import numpy as np
import pytest

import frit
from frit.labels import Origin, label

MODES = ["short", "full", "unique"]


def labels(origin):
    return [label(origin, mode) for mode in MODES]


def test_one_step():
    u1 = Origin(parent=Origin("f"), kind="if_true")
    assert labels(u1) == ["✓f", "_if_true_f", f"U{u1.id}_if_true_f"]


def test_three_steps():
    u1 = Origin(parent=Origin("f"), kind="if_true")
    u2 = Origin(parent=u1, kind="copy")
    u3 = Origin(parent=u2, kind="grad_bprop")
    assert labels(u3) == [
        "◀✓f",
        "_grad_bprop__copy__if_true_f",
        f"U{u3.id}_grad_bprop_U{u2.id}_copy_U{u1.id}_if_true_f",
    ]


@pytest.mark.parametrize("stop", ["resolve", "expand_j", "GenMetaFuncGraph"])
def test_only_unique_labels_go_through_a_new_root(stop):
    u4 = Origin()
    u6 = Origin(parent=Origin("g", parent=u4, kind=stop), kind="grad_fprop")
    assert labels(u6) == ["▶g", "_grad_fprop_g", f"U{u6.id}_grad_fprop_g_{stop}_U{u4.id}"]


SYMBOLS = {
    "Φ": ["phi"],
    "✓": ["if_true"],
    "✗": ["if_false"],
    "↓": ["if_after", "for_after", "while_after"],
    "↰": ["ifexp_true"],
    "↱": ["ifexp_false"],
    "⤾": ["for_header", "while_header"],
    "⥁": ["for_body", "while_body"],
    "@": ["iterator"],
    "▶": ["grad_fprop"],
    "◀": ["grad_bprop"],
    "∇": ["grad_sens"],
    "": ["copy"],
}


@pytest.mark.parametrize("kind, symbol", [(k, s) for s, kinds in SYMBOLS.items() for k in kinds])
def test_symbols(kind, symbol):
    assert labels(Origin(parent=Origin("f"), kind=kind))[:2] == [f"{symbol}f", f"_{kind}_f"]


def test_an_unnamed_root_keeps_a_name_of_its_own():
    first, second = Origin(), Origin()
    assert labels(second) == [f"U{second.id}"] * 3
    assert labels(first) == labels(first) != labels(second)


def test_the_default_mode_is_the_setting():
    origin = Origin(parent=Origin("f"), kind="phi")
    assert label(origin) == "Φf"
    with frit.config.override(label_mode="full"):
        assert label(origin) == "_phi_f"


def test_a_long_chain_is_spelled_whole():
    origin = Origin("f")
    for _ in range(100_000):
        origin = Origin(parent=origin, kind="iterator")
    assert label(origin) == "@" * 100_000 + "f"


@pytest.mark.parametrize(
    "call, error, message",
    [
        (lambda: Origin(3), TypeError, "name"),
        (lambda: Origin(parent="f", kind="phi"), TypeError, "parent"),
        (lambda: Origin(parent=Origin(), kind="if-true"), ValueError, "if_true.*'if-true'"),
        (lambda: Origin(parent=Origin()), ValueError, "kind"),
        (lambda: Origin(kind="phi"), ValueError, "parent"),
        (lambda: label("f"), TypeError, "Origin"),
        (lambda: label(Origin(), "long"), ValueError, "short, full, unique"),
    ],
)
def test_bad_arguments(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_capture_names_the_steps_that_it_takes(caplog):
    def double(a):
        return 2 * a

    def outer(a):
        b = a + 1 if a[0] > 0 else a - 1
        if b[1] > 0:
            b[0] = double(b)[2]
        return np.cumsum(b)

    with frit.config.override(log_level=3), caplog.at_level("DEBUG", "frit"):
        frit.jit(outer, fullgraph=True)(np.ones(40))
    text = next(message for message in caplog.messages if "as captured" in message)
    assert all(f"; {name} " in text for name in ("↰outer", "↱outer", "✓↓outer", "↳double"))
    assert re.search(r'"double" at &\d+ by resolve', text)
    assert re.search(r'"cumsum" at &\d+ by GenMetaFuncGraph', text)
