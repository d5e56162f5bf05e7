"""The part of `logged_advection` that every port leaves in Python."""

import numpy as np
from workloads import mixed


def advect_with(step_function, tracer, wind, config, history):
    dx = config["length"] / tracer.size
    dt = config.get("cfl", 0.4) * dx / float(wind.max())
    mixed.logger.info("advecting %d cells with dt=%.3g", tracer.size, dt)
    for step in range(config["steps"]):
        tracer = step_function(tracer, wind, dt / dx)
        mixed.logger.debug("step %d done", step)
        if step % config["log_every"] == 0:
            cells = np.asarray(tracer)
            if not np.isfinite(cells).all():
                raise FloatingPointError(f"blew up at step {step}")
            mass, peak = cells.sum() * dx, cells.max()
            mixed.logger.info("step %4d: mass %.6f, peak %.4f", step, mass, peak)
            history.append({"step": step, "mass": float(mass), "peak": peak.item()})
    return np.asarray(tracer)
