"""Oriel, through `oriel mcp`, with the text results that a model gets."""

from __future__ import annotations

import re
from pathlib import Path

from driver import COLS, PATIENCE, ROWS, Cost, Driver, Expected, McpServer, Seen

MAIN = "main"


class Oriel(Driver):
    def __init__(self, env: dict[str, str], cost: Cost, program: Path) -> None:
        super().__init__({**env, "ORIEL_HOME": f"{env['HOME']}/.oriel"}, cost)
        self.program = program
        self.execute(program, "access", "observe=shared", "act=shared")
        self.server = McpServer([str(program), "mcp"], self.env, cost)

    def open(self, name: str, command: list[str]) -> None:
        size = [f"--cols={COLS}", f"--rows={ROWS}"]
        self.execute(self.program, "ctl", "spawn-session", f"--name={name}", *size, "--", *command)

    def look(self, name: str) -> str:
        return self.execute(self.program, "ctl", "read-screen", name, "--output-only")

    def person_types(self, line: str) -> None:
        text = f"--text={line}\r"
        self.execute(self.program, "ctl", "send-input", MAIN, text, "--timeout-ms=0")

    def close(self) -> None:
        self.server.close()
        self.execute(self.program, "host", "stop")

    def call(self, tool: str, **arguments: object) -> Seen:
        text = self.server.call(tool, **arguments)
        code = re.search(r"exit code (\d+)", text.partition("\n")[0])
        return Seen(text, int(code[1]) if code else None)

    def run(self, command: str, lines: int, only: str | None = None) -> Seen:
        return self.call("run_command", session=MAIN, command=command, filter=only)

    def run_remote(self, command: str) -> Seen:
        return self.call("run_command", session=MAIN, command=command)

    def change_shell(self, command: str) -> None:
        self.call("run_command", session=MAIN, command=command)

    def start(self, command: str, ready: Expected) -> Seen:
        # A program that waits for input ends the call by itself.
        if not ready.slow:
            return self.call("run_command", session=MAIN, command=command)
        pattern = ready.pattern
        return self.call(
            "run_command", session=MAIN, command=command, until=pattern, filter=pattern
        )

    def next_line(self, pattern: str) -> Seen:
        return self.call("run_command", session=MAIN, until=pattern, filter=pattern)

    def step(self, line: str, prompt: Expected) -> Seen:
        timeout_ms = PATIENCE * 1000 if prompt.slow else None
        return self.call("send_input", session=MAIN, text=f"{line}\r", timeout_ms=timeout_ms)

    def finish(self, text: str) -> Seen:
        if text:
            seen = self.call("send_input", session=MAIN, text=text)
            if seen.code is not None:
                return seen
        return self.call("run_command", session=MAIN)

    def first_to_ask(self, prompts: dict[str, str], question: str) -> tuple[str, Seen]:
        for name, prompt in prompts.items():
            self.call("prompt_agent", session=name, prompt=prompt, timeout_ms=0)
        seen = self.call("wait_for", sessions=list(prompts), status=["awaiting_input"])
        return seen.find(r'"(\w+)" is awaiting_input') or "", seen
