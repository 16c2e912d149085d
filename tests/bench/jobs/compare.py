#!/usr/bin/env python3
"""Runs scripted jobs through Oriel, libtmux-mcp and plain tmux, and prints what each one cost.

It measures the interfaces, and no model: docs/performance.md has the method.
"""

from __future__ import annotations

import argparse
import contextlib
import os
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from driver import Cost, Driver
from jobs import JOBS, Answer, Scene
from with_libtmux import Libtmux
from with_oriel import Oriel
from with_tmux import Tmux

Connect = Callable[[dict[str, str], Cost], Driver]


@dataclass(frozen=True)
class Run:
    cost: Cost
    seconds: float
    is_right: bool


# Each table's title, the format of its figures, and the figure of one run.
MEASURES: list[tuple[str, str, Callable[[Run], float]]] = [
    ("Calls", ".1f", lambda run: run.cost.calls),
    ("Bytes, both ways", ",.0f", lambda run: run.cost.sent + run.cost.received),
    ("Bytes of results", ",.0f", lambda run: run.cost.received),
    ("Seconds", ".2f", lambda run: run.seconds),
]


def title(job: Callable[[Scene], Answer]) -> str:
    return job.__name__.replace("_", " ")


def run_once(
    job: Callable[[Scene], Answer], connect: Connect, seed: int, homes: str, verbose: bool
) -> Run:
    with contextlib.ExitStack() as cleanup:
        home = tempfile.mkdtemp(dir=homes)
        env = {"HOME": home, "PATH": os.defpath, "LANG": "C.UTF-8", "SHELL": "/bin/bash"}
        driver = connect(env, Cost(verbose=verbose))
        cleanup.callback(driver.close)
        scene = Scene(driver, Path(home), random.Random(f"{title(job)} {seed}"), cleanup)
        try:
            answer = job(scene)
        except ValueError as error:
            answer = Answer(found=error, true="a result that the script can go on from")
        seconds = time.monotonic() - scene.began
    if answer.found != answer.true:
        print(
            f"wrong: {title(job)}, seed {seed}, {type(driver).__name__}: {answer}", file=sys.stderr
        )
    return Run(driver.cost, seconds, answer.found == answer.true)


def print_tables(interfaces: list[str], runs: dict[str, dict[str, list[Run]]]) -> None:
    def print_row(*cells: str) -> None:
        print(f"| {' | '.join(cells)} |")

    for measure, style, figure in MEASURES:
        print_row(measure, *interfaces)
        print("|---|" + "--:|" * len(interfaces))
        totals = dict.fromkeys(interfaces, 0.0)
        for job, by_interface in runs.items():
            means = {name: statistics.mean(map(figure, by_interface[name])) for name in interfaces}
            totals = {name: totals[name] + means[name] for name in interfaces}
            print_row(job, *(format(mean, style) for mean in means.values()))
        print_row("all", *(format(total, style) for total in totals.values()))
        print()
    for name in interfaces:
        own = [run for by_interface in runs.values() for run in by_interface[name]]
        print(f"{name}: {sum(not run.is_right for run in own)} wrong answers of {len(own)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--oriel", type=Path, required=True, help="the built program")
    parser.add_argument("--libtmux-mcp", type=Path, help="that program; without it, it is left out")
    parser.add_argument("--rounds", type=int, default=5, help="each has other delays and answers")
    parser.add_argument("--only", default="", help="run only the jobs whose title holds this")
    parser.add_argument("--at-once", type=int, default=1, help="more than 1 spoils the times")
    parser.add_argument("--verbose", action="store_true", help="print each call and its result")
    options = parser.parse_args()
    interfaces: dict[str, Connect] = {
        "Oriel": lambda env, cost: Oriel(env, cost, options.oriel.absolute()),
        "libtmux-mcp": lambda env, cost: Libtmux(env, cost, options.libtmux_mcp.absolute()),
        "tmux": Tmux,
    }
    if options.libtmux_mcp is None:
        del interfaces["libtmux-mcp"]
    jobs = [job for job in JOBS if options.only in title(job)]
    runs: dict[str, dict[str, list[Run]]] = {
        title(job): {name: [] for name in interfaces} for job in jobs
    }
    # Programs save their history after the hang-up, so the homes are removed only at the very end.
    directory = tempfile.TemporaryDirectory(prefix="jobs-", ignore_cleanup_errors=True)
    with directory as homes, ThreadPoolExecutor(options.at_once) as pool:
        begun = [
            (job, name, pool.submit(run_once, job, connect, seed, homes, options.verbose))
            for job in jobs
            for seed in range(options.rounds)
            for name, connect in interfaces.items()
        ]
    for job, name, run in begun:
        runs[title(job)][name].append(run.result())
    print_tables(list(interfaces), runs)


if __name__ == "__main__":
    main()
