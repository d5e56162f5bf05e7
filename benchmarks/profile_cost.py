"""What `profiling=1` costs, and how much of a call the profile accounts for."""

import logging
import statistics
import time

from workloads import mixed, models

import frit

ROUNDS = 9


def seconds(function, args):
    start = time.perf_counter()
    function(*args)
    return time.perf_counter() - start


def measure(title, function, args):
    function(*args)  # Fills the logger's cache of levels, which capture reads.
    plain, profiled = frit.jit(function), frit.jit(function, options="profiling=1")
    for _ in range(2):
        plain(*args), profiled(*args)

    rows = []
    for _ in range(ROUNDS):
        off = min(seconds(plain, args), seconds(plain, args))
        before = sum(frit.report(profiled).times.values())
        on = seconds(profiled, args)
        rows.append((off, on, (sum(frit.report(profiled).times.values()) - before) / on))
    off, on, share = map(statistics.median, zip(*rows, strict=True))
    print(f"{title:30} {1e3 * off:5.1f} ms, profiled {1e3 * on:5.1f} ms, {share:.0%} in launches")


if __name__ == "__main__":
    measure("decoder_step", models.decoder_step, models.decoder_step_inputs())
    for level in logging.WARNING, logging.INFO:
        mixed.logger.setLevel(level)
        title = f"logged_advection at {logging.getLevelName(level)}"
        measure(title, mixed.logged_advection, mixed.logged_advection_inputs())
