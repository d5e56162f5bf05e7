"""Smooth a field block by block on a local Dask cluster, and add up the workers' timers.

Needs `pip install '.[dask]'`. The cluster listens on loopback only.
"""

import dask.array as da
import numpy as np
from dask.distributed import Client, LocalCluster

import frit
from frit.timers import Timers

STEPS = 8


def smooth(field, steps):
    """Diffuse the field, keeping its rim as it is."""
    u = field.copy()
    for _ in range(steps):
        around = u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]
        u[1:-1, 1:-1] += 0.2 * (around - 4 * u[1:-1, 1:-1])
    return u


def phases_of_worker():
    return frit.timers.phases


def main():
    field = np.random.default_rng(0).random((1024, 1024))

    # A step reads one cell further out, so a block needs as many of its neighbours' as there are
    # steps. `meta` keeps Dask from trying the function on an empty array.
    blocks = da.from_array(field, chunks=256).map_overlap(
        frit.jit(smooth, fullgraph=True),
        depth=STEPS,
        boundary="none",
        meta=field[:0, :0],
        steps=STEPS,
    )
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
        ) as cluster,
        Client(cluster) as client,
    ):
        result = blocks.compute()
        total = Timers()
        for phases in client.run(phases_of_worker).values():
            total.merge(phases)

    print("equal to NumPy:", np.array_equal(result, smooth(field, STEPS)))
    print("on the workers:", total.log())


if __name__ == "__main__":
    main()
