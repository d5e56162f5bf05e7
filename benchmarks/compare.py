"""Races frit against every peer, and writes the table and the chart.

    python benchmarks/compare.py [--engines A,B] [--only NAME,CLASS] [--into FOLDER]

The peers and the chart need the `peers` extra. With `--redraw`, the results that the folder
already holds are written out again.
"""

import argparse
import json
import statistics
import subprocess
import sys
from pathlib import Path

TITLES = {
    "frit": "frit",
    "numba": "Numba",
    "torch": "torch.compile",
    "jax": "JAX",
    "numba-port": "Numba port",
    "jax-port": "JAX port",
    "c": "C by hand",
}


def read(log):
    """Return {workload: {engine: result}}."""
    table = {}
    for line in log.read_text().splitlines():
        result = json.loads(line)
        table.setdefault(result["name"], {})[result["engine"]] = result
    return table


def engines_of(table):
    return [engine for engine in TITLES if any(engine in row for row in table.values())]


def cell(result):
    if not result:
        return ""
    if result["status"] != "ok":
        return result["status"].lower()
    return f"{result['speedup']:.{0 if result['speedup'] >= 100 else 1}f}"


def versus(table, rivals):
    """frit's speed over the best of `rivals`, on each workload that one of them got right."""
    ratios = {}
    for name, row in table.items():
        best = max((row.get(engine, {}).get("speedup", 0) for engine in rivals), default=0)
        if best and "speedup" in row.get("frit", {}):
            ratios[name] = row["frit"]["speedup"] / best
    return ratios


def markdown(table):
    engines = engines_of(table)
    means = [
        statistics.geometric_mean(row[e].get("speedup", 1) for row in table.values() if e in row)
        for e in engines
    ]
    rows = [["Workload", *(TITLES[e] for e in engines)], ["---", *["--:"] * len(engines)]]
    rows += [[f"`{name}`", *(cell(row.get(e)) for e in engines)] for name, row in table.items()]
    rows += [["Geometric mean", *(f"{mean:.3g}" for mean in means)]]
    lines = [f"| {' | '.join(row)} |" for row in rows] + [""]

    for title, rivals in [("the faster port", ["numba-port", "jax-port"]), ("C by hand", ["c"])]:
        if ratios := versus(table, rivals):
            worst = min(ratios, key=ratios.get)
            lines.append(
                f"Against {title}, on {len(ratios)} workloads: "
                f"{statistics.geometric_mean(ratios.values()):.2f}x, "
                f"and at worst {ratios[worst]:.2f}x (`{worst}`)."
            )
    return "\n".join(lines) + "\n"


def draw(table, path):
    from matplotlib.figure import Figure

    names = sorted(table, key=lambda name: table[name].get("frit", {}).get("speedup", 1))
    figure = Figure(figsize=(7.5, 0.9 + 0.19 * len(names)), layout="constrained")
    axes = figure.subplots()
    for engine, marker in zip(engines_of(table), "o<>^sDx", strict=False):
        points = [
            (table[name][engine]["speedup"], place)
            for place, name in enumerate(names)
            if "speedup" in table[name].get(engine, {})
        ]
        if engine == "frit":
            axes.barh(
                [y for _, y in points],
                [x - 1 for x, _ in points],
                0.7,
                1,
                color="#8fbcdb",
                label="frit",
            )
        elif points:
            axes.scatter(
                *zip(*points, strict=True), 16, marker=marker, label=TITLES[engine], zorder=2
            )
    axes.set(xscale="log", xlabel="Speed-up over NumPy", ylim=(-0.7, len(names) - 0.3))
    axes.set_yticks(range(len(names)), [name.partition(".")[2] for name in names], fontsize=8)
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.grid(axis="x", alpha=0.3)
    axes.legend(loc="lower right", fontsize=8)
    figure.savefig(path, dpi=110)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--engines", default=",".join(TITLES))
    parser.add_argument("--only", default="", help="classes or workloads, separated by commas")
    parser.add_argument("--into", type=Path, default=Path("build/benchmarks"))
    parser.add_argument("--redraw", action="store_true")
    options = parser.parse_args()

    log = options.into / "results.jsonl"
    if not options.redraw:
        options.into.mkdir(parents=True, exist_ok=True)
        log.unlink(missing_ok=True)
        race = [sys.executable, Path(__file__).with_name("race.py"), "--fullgraph", f"--log={log}"]
        subprocess.run(
            [*race, f"--engines={options.engines}", f"--only={options.only}"], check=True
        )
    table = read(log)
    (options.into / "table.md").write_text(markdown(table))
    draw(table, options.into / "speed.png")
    print(f"\n{markdown(table)}\nWrote table.md and speed.png in {options.into}")


if __name__ == "__main__":
    main()
