"""Compares any number of random programs with NumPy, and prints each that differs, shrunk."""

import argparse
import collections
import random
import signal
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

import frit

from .generate import generate
from .oracle import check_program
from .shrink import shrink
from .updates import generate_updates

PATIENCE = 120  # Seconds.
UNOPTIMISED = "compile-options=-O0"


def examine(source, options):
    signal.alarm(PATIENCE)
    try:
        return check_program(source, options), ""
    except Exception as error:
        return [], f"{type(error).__name__}: {str(error).strip()}"
    finally:
        signal.alarm(0)


class Worker:
    """Runs programs in another process, so that a crash or a hang is a fault like any other."""

    def __init__(self):
        self.pool = ProcessPoolExecutor(1)

    def examine(self, source, options):
        """The verdict on each call, and the fault if there is one."""
        try:
            return self.pool.submit(examine, source, options).result()
        except BrokenProcessPool:
            self.pool = ProcessPoolExecutor(1)
            return [], "Crash: the process died"

    def shrink(self, source, options, fault):
        kind = fault.partition(":")[0]
        return shrink(source, lambda text: self.examine(text, options)[1].startswith(kind))


def parse_arguments():
    parser = argparse.ArgumentParser(prog="python -m programs", description=__doc__)
    parser.add_argument("count", type=int, help="how many programs to run")
    parser.add_argument("--seed", type=int, default=0, help="the first program's seed")
    parser.add_argument(
        "--optimise",
        type=int,
        default=1,
        metavar="N",
        help="compile every Nth program as usual, and the rest with -O0, which is quicker",
    )
    parser.add_argument("--updates", action="store_true", help="write those of updates.py")
    parser.add_argument("--whole", action="store_true", help="do not shrink")
    return parser.parse_args()


def run(arguments):
    worker, tally = Worker(), collections.Counter()
    for seed in range(arguments.seed, arguments.seed + arguments.count):
        source = (generate_updates if arguments.updates else generate)(random.Random(seed))
        options = UNOPTIMISED if seed % arguments.optimise else ""
        verdicts, fault = worker.examine(source, options)
        if fault and not arguments.whole:
            source = worker.shrink(source, options, fault)
            fault = worker.examine(source, options)[1]
        if fault:
            print(f"\n# Seed {seed}: {fault}\n{source}\n", flush=True)
        tally.update(f"calls {verdict}" for verdict in verdicts)
        tally["programs that differ"] += bool(fault)
        tally["programs that agree"] += "returned" in verdicts or "raised" in verdicts
        if seed % 100 == 99:
            print(f"# Up to seed {seed}: {tally['programs that agree']} agree", flush=True)
    for what, count in sorted(tally.items()):
        print(f"{count:7} {what}")
    return bool(tally["programs that differ"])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        frit.config.cache_dir = cache
        frit.config.cache_size_mb = 2  # Trimming reads the whole folder.
        sys.exit(run(parse_arguments()))
