"""The `collect_info` setting: notes taken as the program runs, and printed when it exits.

A category takes in what happens while the setting names it.
"""

import atexit
import base64
import json
import weakref
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from frit._config import config
from frit._dispatch import guards, reference
from frit._dispatch.records import Call, Record
from frit._dispatch.site import Site
from frit._report import dot

_FLOW = {"subgraph_relation", "new_symbol_hit_rate"}

_requests: dict[str, list[str]] = {}
_serialized: set[str] = set()
_records: defaultdict[str, list[tuple[str, Record]]] = defaultdict(list)  # With their functions.

_launched: dict[str, str] = {}  # Each graph's function, in the order of first launches.
_makers: defaultdict[tuple[str, str], set[str]] = defaultdict(set)  # By graph and input.
_made: dict[int, tuple[weakref.ref[np.ndarray], str]] = {}  # Live results, by identity.


def note_variant(site: Site, record: Record) -> None:
    for category in _note_requests():
        _records[category].append(((site.root or site).name, record))


def note_launch(site: Site, record: Record, call: Call, launch: Callable[[], Any]) -> Any:
    if not _FLOW.intersection(_note_requests()):
        return launch()
    _launched.setdefault(record.name, site.name)
    inputs = dict(_array_inputs(site, record, call))
    for name, array in inputs.items():
        makers = (_made.get(id(each)) for each in (array, array.base))
        _makers[record.name, name].update(maker[1] for maker in makers if maker)

    result = launch()
    passed_through = set(map(id, inputs.values()))
    for array in _arrays_in(result):
        if id(array) not in passed_through:
            _note_result(array, record.name)
    return result


def _note_requests() -> dict[str, list[str]]:
    requests: dict[str, list[str]] = config.collect_info
    _requests.update(requests)
    if config.serialize_info:
        _serialized.update(requests)
    return requests


def _note_result(array: np.ndarray, graph: str) -> None:
    key, made = id(array), _made
    made[key] = weakref.ref(array, lambda _: made.pop(key, None)), graph


def _array_inputs(site: Site, record: Record, call: Call) -> Iterator[tuple[str, np.ndarray]]:
    wording, all_guards = guards.wording_of(site, record)
    for guard in all_guards:
        if guard.probe == "layout":
            yield wording.route(guard.route), reference.follow(guard.route, call)


def _arrays_in(result: object) -> Iterator[np.ndarray]:
    pending, seen = [result], set()
    while pending:
        value = pending.pop()
        if isinstance(value, np.ndarray):
            yield value
        elif isinstance(value, tuple | list | dict) and id(value) not in seen:
            seen.add(id(value))
            pending += value.values() if isinstance(value, dict) else value


# Each category gives its data, and the same as lines of text.

Findings = tuple[Any, list[str]]


def _breakgraph_reason() -> Findings:
    counts = Counter(
        (why.name, why.filename, why.lineno, why.reason, why.hint)
        for _, record in _records["breakgraph_reason"]
        if record.capture.broke and (why := record.why)
    )
    keys = "kind", "filename", "lineno", "reason", "hint", "count"
    rows = [dict(zip(keys, (*why, count), strict=True)) for why, count in counts.most_common()]
    return rows, ["{count} x {kind} at {filename}:{lineno}: {reason}".format(**row) for row in rows]


def _compile_count() -> Findings:
    counts = Counter(function for function, record in _records["compile_count"] if record.build)
    return counts, [f"{function}: {count}" for function, count in counts.most_common()]


def _subgraph_info() -> Findings:
    rows, lines = [], []
    for function, record in _records["subgraph_info"]:
        if not record.build:
            continue
        ops = record.capture.compute_ops
        kernels = sum(kind in ("loop", "product") for kind, *_ in record.build.parts)
        rows.append({"name": record.name, "function": function, "ops": ops, "kernels": kernels})
        lines.append("{name} of {function}: ops {ops}, sub-kernels {kernels}".format(**rows[-1]))
        if "details" in _requests["subgraph_info"]:
            rows[-1]["ir"] = record.build.graph
            lines.append(record.build.graph)
    return rows, lines


def _subgraph_relation() -> Findings:
    edges = [
        {"from": maker, "to": graph, "input": name}
        for (graph, name), makers in _makers.items()
        for maker in sorted(makers)
    ]
    text = dot.digraph(
        [
            *(f"{name} [label={dot.quote(name, fn)}]" for name, fn in _launched.items()),
            *(f"{e['from']} -> {e['to']} [label={dot.quote(e['input'])}]" for e in edges),
        ]
    )
    return {"graphs": _launched, "edges": edges, "dot": text}, [text]


def _new_symbol_hit_rate() -> Findings:
    order = {graph: position for position, graph in enumerate(_launched)}
    hits = [
        any(order[maker] < order[graph] for maker in makers)
        for (graph, _), makers in _makers.items()
        if order[graph]
    ]
    data = {"hits": sum(hits), "inputs": len(hits), "rate": sum(hits) / max(len(hits), 1)}
    return data, ["{rate:.2f}: earlier graphs made {hits} of {inputs} inputs".format(**data)]


_CATEGORIES = {
    "breakgraph_reason": _breakgraph_reason,
    "compile_count": _compile_count,
    "subgraph_info": _subgraph_info,
    "subgraph_relation": _subgraph_relation,
    "new_symbol_hit_rate": _new_symbol_hit_rate,
}


@atexit.register
def _print_all() -> None:
    for category in _requests:
        data, lines = _CATEGORIES[category]()
        if category in _serialized:
            payload = base64.b64encode(json.dumps({category: data}).encode()).decode()
            print(f"<sot>{payload}</sot>")
        else:
            print(f"frit {category}:", *(lines or ["none"]), sep="\n")
