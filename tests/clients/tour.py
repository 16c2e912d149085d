"""What both scripts share: a throw-away instance, and a tour that calls every tool."""

from __future__ import annotations

import contextlib
import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]

# An agent at its simplest: it reports its state with OSC 7501 and answers each line.
ECHO_AGENT = r"""
report() { printf '\033]7501;state=%s\033\\' "$1"; }
report idle
while read -r line; do report working; echo "heard: $line"; report done; done
"""


@dataclass(frozen=True)
class Step:
    """A call, and a pattern that the text of its result must hold."""

    tool: str
    arguments: Json
    expect: str

    def check(self, text: str, verbose: bool) -> None:
        if verbose:
            print(f"--- {self.tool} {json.dumps(self.arguments)}\n{text}")
        require(re.search(self.expect, text), f"{self.tool} should give /{self.expect}/:\n{text}")


TOUR = [
    Step("spawn_session", {"command": ["htop"], "name": "top"}, r"\bs\d+\b"),
    Step("wait_for", {"session": "top", "pattern": "F10"}, "(?i)matched"),
    Step("read_screen", {"session": "top"}, r"(?s)Tasks:.*PID.*USER.*F10Quit"),
    Step("resize_session", {"session": "top", "cols": 100, "rows": 30}, "100.30"),
    Step("capture_screen", {"session": "top", "inline": True}, r"\.png"),
    Step("export_replay", {"session": "top"}, r"\.cast"),
    Step("send_input", {"session": "top", "keys": ["f1"], "until": "Released under"}, "GNU GPL"),
    Step("close_session", {"session": "top"}, "(?i)closed"),
    Step("spawn_session", {"name": "work"}, r"\bs\d+\b"),
    Step(
        "run_command",
        {"session": "work", "command": "expr 6 \\* 7; (exit 93)"},
        r"(?s)(?=.*\b42\b).*\b93\b",
    ),
    Step("get_session_status", {"session": "work"}, "idle"),
    Step("read_scrollback", {"session": "work", "pattern": "^4"}, r"\b42\b"),
    Step("wait_for_events", {"session": "work"}, "command_finished"),
    Step("spawn_session", {"command": ["sh", "-c", ECHO_AGENT], "name": "helper"}, r"\bs\d+\b"),
    Step("wait_for", {"session": "helper", "status": ["idle"]}, "idle"),
    Step("prompt_agent", {"session": "helper", "prompt": "hello"}, "heard: hello"),
    Step("list_sessions", {}, "(?s)work.*helper"),
    Step("read_screen", {"session": "mistyped"}, "session_not_found: "),
]


def require(condition: object, message: str) -> None:
    """Unlike `assert`, this also runs under `python -O`."""
    if not condition:
        raise AssertionError(message)


@dataclass(frozen=True)
class Instance:
    """An Oriel with a home of its own."""

    binary: Path
    home: Path

    @property
    def env(self) -> dict[str, str]:
        return {
            "HOME": str(self.home),
            "ORIEL_HOME": str(self.home / "oriel"),
            "PATH": os.defpath,
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
        }

    def run(self, *words: str | Path) -> str:
        """Runs any program in the instance's environment, which must succeed."""
        done = subprocess.run(
            words,
            env=self.env,
            cwd=self.home,
            input="",
            capture_output=True,
            text=True,
            timeout=300,
        )
        require(done.returncode == 0, f"{words} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def call(self, tool: str, **arguments: object) -> Json:
        text = self.run(self.binary, "ctl", tool, "--json", "--args", json.dumps(arguments))
        result: Json = json.loads(text)
        return result


@contextlib.contextmanager
def instance(binary: Path) -> Iterator[Instance]:
    """An instance with shared access, whose host is running and is stopped at the end."""
    with tempfile.TemporaryDirectory(prefix="oriel-") as home:
        oriel = Instance(binary.resolve(), Path(home))
        try:
            oriel.run(oriel.binary, "access", "observe=shared", "act=shared", "export=on")
            yield oriel
        finally:
            oriel.run(oriel.binary, "host", "stop")
