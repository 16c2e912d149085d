"""What a job may ask of a terminal, and the count of what that costs."""

from __future__ import annotations

import json
import re
import subprocess
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any

COLS = 120
ROWS = 40
# A script gives up after waiting this many seconds for one thing, and its answer is then wrong.
PATIENCE = 30
# Where an interface cannot wait for something, the script looks again after this many seconds.
POLL = 1.0

# How the peers learn a command's end and its code.
ECHO_CODE = '; echo "exit=$?"'
CODE = "exit=[0-9]+"


@dataclass
class Cost:
    """What has passed between a script and its terminal."""

    calls: int = 0
    sent: int = 0
    received: int = 0
    verbose: bool = False

    def count(self, request: str, result: str) -> None:
        self.calls += 1
        self.sent += len(request.encode())
        self.received += len(result.encode())
        if self.verbose:
            print(f"--> {request}\n{result.rstrip()}")


@dataclass(frozen=True)
class Seen:
    """Text that a script has been given, and the exit code if the command has ended."""

    text: str
    code: int | None = None

    @staticmethod
    def with_echoed_code(text: str) -> Seen:
        found = re.search(CODE, text)
        return Seen(text, int(found[0].removeprefix("exit=")) if found else None)

    def find(self, pattern: str) -> str | None:
        """The first group of the last match."""
        matches = re.findall(pattern, self.text, re.MULTILINE)
        return str(matches[-1]) if matches else None


@dataclass(frozen=True)
class Expected:
    """What a script knows of the output that it waits for. Only the peers need more than this
    class's `pattern`, which is valid for Rust, Python and POSIX alike."""

    pattern: str
    slow: bool = False
    full_screen: bool = False


class Driver(ABC):
    """One interface, used as well as we know how. Calls go to the session `main` unless named."""

    def __init__(self, env: dict[str, str], cost: Cost) -> None:
        self.env = env
        self.cost = cost

    # These set the scene, and are not counted.

    @abstractmethod
    def open(self, name: str, command: list[str]) -> None:
        """Starts a session."""

    @abstractmethod
    def look(self, name: str) -> str:
        """A session's screen."""

    @abstractmethod
    def person_types(self, line: str) -> None:
        """Types a line that is not the script's."""

    @abstractmethod
    def close(self) -> None:
        """Ends every process of the interface."""

    # These are counted.

    @abstractmethod
    def run(self, command: str, lines: int, only: str | None = None) -> Seen:
        """Runs a command to its end, for its last `lines`, or those that match `only`."""

    @abstractmethod
    def run_remote(self, command: str) -> Seen:
        """Runs a command to its end in a shell on another machine."""

    @abstractmethod
    def change_shell(self, command: str) -> None:
        """Runs a command that changes the shell itself, as `cd` does."""

    @abstractmethod
    def start(self, command: str, ready: Expected) -> Seen:
        """Runs a command until it is ready or has ended."""

    @abstractmethod
    def next_line(self, pattern: str) -> Seen:
        """Waits for the next line of a running command that matches."""

    @abstractmethod
    def step(self, line: str, prompt: Expected) -> Seen:
        """Gives a program a line, and waits for its next prompt."""

    @abstractmethod
    def finish(self, text: str) -> Seen:
        """Types `text`, if any, and waits for the end of the command that was started."""

    @abstractmethod
    def first_to_ask(self, prompts: dict[str, str], question: str) -> tuple[str, Seen]:
        """Prompts the agents in these sessions, and gives the first to ask a question."""

    def execute(self, *words: str | Path) -> str:
        done = subprocess.run(
            words,
            env=self.env,
            cwd=self.env["HOME"],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
            timeout=PATIENCE,
            check=True,
        )
        return done.stdout


class McpServer:
    """A server on stdio. A call costs its name, its arguments and the text that a model gets."""

    def __init__(self, command: list[str], env: dict[str, str], cost: Cost) -> None:
        self.cost = cost
        self.last_id = 0
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            command, env=env, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True
        )
        client = {"name": "benchmark", "version": "1"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        self.request("initialize", hello)
        self.send({"method": "notifications/initialized"})

    def send(self, message: dict[str, object]) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)

    def request(self, method: str, params: object) -> dict[str, Any]:
        self.last_id += 1
        self.send({"id": self.last_id, "method": method, "params": params})
        for line in self.process.stdout or []:
            message = json.loads(line)
            if message.get("id") == self.last_id:
                return dict(message["result"])
        raise ConnectionError("the server has ended")

    def call(self, tool: str, **arguments: object) -> str:
        given = {name: value for name, value in arguments.items() if value is not None}
        result = self.request("tools/call", {"name": tool, "arguments": given})
        text = "\n".join(block["text"] for block in result["content"])
        self.cost.count(tool + json.dumps(given, separators=(",", ":")), text)
        return text

    def close(self) -> None:
        self.process.communicate(timeout=PATIENCE)
