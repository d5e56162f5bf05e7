"""Whole random programs give NumPy's results, arguments and exceptions. See tests/programs."""

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from programs.generate import generate
from programs.oracle import check_program
from programs.shrink import shrink
from programs.updates import generate_updates

# Left to itself, Hypothesis spends a short run on programs that are nearly empty or nearly alike.
randoms = st.randoms(use_true_random=True)


def differs(source, options):
    try:
        check_program(source, options)
    except AssertionError:
        return True
    except Exception:  # Shrinking has broken the program itself.
        pass
    return False


@pytest.mark.parametrize("options", ["", "compile-options=-O0"])
@pytest.mark.parametrize("write", [generate, generate_updates])
@settings(
    max_examples=35,
    derandomize=True,
    deadline=None,
    database=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
@given(random=randoms)
def test_random_programs_agree_with_numpy(random, write, options):
    source = write(random)
    try:
        check_program(source, options)
    except AssertionError as error:
        error.add_note(shrink(source, lambda smaller: differs(smaller, options)))
        raise
