"""Reading tables

A CSV file of 100,000 rows and 9 columns, read from the disk's cache. nntool also works out the delimiter, the
decimal mark and where the data lies. One comment among the rows makes it read line by line.
"""

from collections.abc import Iterator
from functools import partial

from harness import Bench, Row
from timing import time_call

TARGETS = {"4 decimals": 1.5, "17 digits": 1.5, "a comment": None}


def compare(kind: str, bench: Bench) -> Iterator[Row]:
    peers = bench.peers({"pandas.read_csv": "readers:on_pandas"}, kind)
    for reader in "readmatrix", "readtable", "readsamples":
        ours = bench.workers.measure("readers:ours", (kind, reader), time_call)
        yield Row(f"{reader}, {kind}", "reading a file", ours, peers, TARGETS[kind], ceiling=True)


CASES = {kind: partial(compare, kind) for kind in TARGETS}
