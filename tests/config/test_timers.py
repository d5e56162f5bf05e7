"""Time is added by hand, in units so large that the real clock cannot matter."""

import enum
import logging
import pickle
import re
import time

import pytest

from frit.timers import Timers, TimerScope, TimerScopeManualLabel, timers_scope_runtimer

UNIT = 1e6


class Stage(enum.Enum):
    LOAD = "x"
    TRAIN_STEP = "y"


def units(timer):
    return round(timer.elapsed(reset=False) / UNIT)


def test_timer_follows_the_monotonic_clock():
    timers = Timers()
    before = time.monotonic()
    timers("a").start()
    time.sleep(0.002)
    running = timers("a").elapsed(reset=False)
    timers("a").stop()
    assert 0.002 <= running <= timers("a").elapsed() <= time.monotonic() - before
    assert timers("a").elapsed() == 0
    assert timers("a") is timers("a")


def test_misuse_names_the_timer():
    timer = Timers()("naïve")
    with pytest.raises(RuntimeError, match="'naïve' is not running"):
        timer.stop()
    timer.start()
    timer.elapsed()
    with pytest.raises(RuntimeError, match="'naïve' is already running"):
        timer.start()
    timer.reset()
    assert timer.elapsed() == 0
    timer.start()


def test_log():
    timers = Timers()
    timers("b")._add(0.004)
    timers("a")._add(0.0123)
    assert timers.log(reset=False) == "time (ms) | a : 12.30 | b : 4.00"
    assert timers.log(["b"], normalizer=2) == "time (ms) | b : 2.00"
    assert timers.log() == "time (ms) | a : 12.30 | b : 0.00"
    with pytest.raises(ValueError, match="normalizer"):
        timers.log(normalizer=0)


def test_pickle_and_merge():
    ours, theirs = Timers(), Timers()
    ours("a")._add(1)
    theirs("a")._add(2)
    theirs("b")._add(4)
    ours.merge(pickle.loads(pickle.dumps(theirs)))
    assert [ours("a").elapsed(), ours("b").elapsed(), theirs("b").elapsed()] == [3, 4, 4]


@pytest.mark.parametrize("minus", ["inner", ["inner", "idle"]])
def test_scope_subtracts_only_what_was_gained_while_open(minus):
    timers, readings = Timers(), []
    for _ in range(3):
        timers("inner")._add(7 * UNIT)
        with TimerScope(timers, "outer", minus):
            timers("outer")._add(3 * UNIT)
            timers("inner")._add(2 * UNIT)
            timers("inner").reset()
        readings.append(units(timers("outer")))
    assert readings == [1, 2, 3]


def test_scope_stops_after_an_exception_and_otherwise_does_nothing():
    timers = Timers()
    TimerScope(timers, "a").stop()
    with TimerScope(None, "a", "b"):
        assert timers.log() == "time (ms)"
    with pytest.raises(KeyError), TimerScope(timers, "a"):
        raise KeyError
    timers("a").start()


def test_labels():
    timers = Timers()
    with TimerScope(timers, Stage.TRAIN_STEP, Stage.LOAD), TimerScopeManualLabel(timers, "As Is"):
        pass
    labels = set(re.findall(r"\| (.*?) :", timers.log()))
    assert labels == {"[stage] 2.train_step", "[stage] 1.load", "As Is"}


def test_runtimer_logs_after_an_exception(caplog):
    caplog.set_level(logging.INFO, "frit")
    with pytest.raises(KeyError), timers_scope_runtimer("load"):
        raise KeyError
    [(logger, level, message)] = caplog.record_tuples
    assert (logger, level) == ("frit", logging.INFO)
    assert re.fullmatch(r"\[timelog\] load: \d+\.\d\ds \(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\)", message)
