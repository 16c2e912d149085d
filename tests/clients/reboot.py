"""Runs inside the rig: two conversations in one directory, each resumed after everything is killed.

The arguments are the built program and the client's name. Any that follow are the client's flags.
"""

from __future__ import annotations

import contextlib
import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from tour import Instance, require

PATIENCE_SECONDS = 120
PROMPTS = {"one": "Paint the fence.", "two": "Water the garden."}


class InstanceInRig(Instance):
    """Its programs get the rig's home, model and key."""

    @property
    def env(self) -> dict[str, str]:
        return {**os.environ, "ORIEL_HOME": str(Path.home() / "oriel"), "SHELL": "/bin/bash"}


def wait_until(what: str, condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        require(time.monotonic() < deadline, f"gave up waiting for {what}")
        time.sleep(0.2)


def screen(oriel: Instance, session: str) -> str:
    return "\n".join(oriel.call("read_screen", session=session)["lines"])


def wait_for_agent(oriel: Instance, session: str) -> None:
    """Waits for the agent's own prompt, and meanwhile trusts Oriel's hook if it asks."""

    def is_ready() -> bool:
        if "Trust all" in screen(oriel, session):
            oriel.call("send_input", session=session, keys=["down", "enter"])
        status = oriel.call("get_session_status", session=session)
        return bool(status["status"] == "idle" and "report" in status["reason"])

    try:
        wait_until(f"the agent in {session}", is_ready)
    except AssertionError as error:
        raise AssertionError(f"{error}:\n{screen(oriel, session)}") from None


def kill_everything(oriel: Instance) -> None:
    """Kills every process of the instance. All are stopped first, so that none reacts."""
    variable = f"ORIEL_HOME={oriel.env['ORIEL_HOME']}".encode()
    pids = []
    for environment in Path("/proc").glob("[0-9]*/environ"):
        with contextlib.suppress(OSError):
            if variable in environment.read_bytes().split(b"\0"):
                pids.append(int(environment.parent.name))
    for number in (signal.SIGSTOP, signal.SIGKILL):
        for pid in pids:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)


def take_offer(oriel: Instance, session: str, client: str) -> None:
    """Presses Enter through `oriel attach`, because an offer is the person's to take."""
    wait_until("the offer", lambda: f"{client} " in screen(oriel, session))
    steps = b"wait resume\nkeys enter\nwait-gone Press Enter to resume\nstop\n"
    command: list[str | Path] = [oriel.binary, "record", "--timeout", "2m", "--script", "-", "--"]
    subprocess.run(
        [*command, oriel.binary, "attach", session], input=steps, env=oriel.env, check=True
    )


def main() -> None:
    binary, client, *flags = sys.argv[1:]
    oriel = InstanceInRig(Path(binary), Path.cwd())
    oriel.run(binary, "access", "observe=all", "act=all")
    subprocess.run([binary, "setup", client], input=b"y\n", env=oriel.env, check=True)
    for name, prompt in PROMPTS.items():
        oriel.call("spawn_session", command=[client, *flags], name=name)
        wait_for_agent(oriel, name)
        oriel.call("prompt_agent", session=name, prompt=prompt, timeout_ms=120_000)

    def are_stored() -> bool:
        layout = Path(oriel.env["ORIEL_HOME"], "state", "layout.json")
        return layout.exists() and len(json.loads(layout.read_text())["panes"]) == len(PROMPTS)

    wait_until("both conversations to be stored", are_stored)
    kill_everything(oriel)

    oriel.run(binary, "attach", "--list")
    for name, prompt in PROMPTS.items():
        take_offer(oriel, name, client)
        wait_for_agent(oriel, name)
        oriel.call("wait_for", session=name, pattern=prompt, since=0, timeout_ms=30_000)
        shown = screen(oriel, name)
        print(shown)
        require([text for text in PROMPTS.values() if text in shown] == [prompt], shown)
    oriel.run(binary, "host", "stop")


if __name__ == "__main__":
    main()
