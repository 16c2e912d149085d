"""libtmux-mcp, with the tools that its instructions advise for each purpose."""

from __future__ import annotations

import json
import re
import time
from pathlib import Path
from typing import Any

from driver import CODE, ECHO_CODE, PATIENCE, POLL, Cost, Expected, McpServer, Seen
from with_tmux import QUICK, TmuxSessions, filtered

MAIN = "%0"
# Enough of the screen's end to hold a line that was typed, its answer and the next prompt.
STEP_LINES = 6


class Libtmux(TmuxSessions):
    def __init__(self, env: dict[str, str], cost: Cost, program: Path) -> None:
        super().__init__(env, cost)
        # Without these it would ask the network for a newer release of its framework.
        offline = {"FASTMCP_CHECK_FOR_UPDATES": "off", "FASTMCP_SHOW_SERVER_BANNER": "false"}
        self.server = McpServer([str(program)], {**self.env, **offline}, cost)

    def close(self) -> None:
        self.server.close()
        super().close()

    def call(self, tool: str, **arguments: object) -> dict[str, Any]:
        return dict(json.loads(self.server.call(tool, **arguments)))

    def send_line(self, line: str) -> None:
        self.server.call("send_keys", pane_id=MAIN, keys=line)

    def wait(self, pattern: str) -> Seen:
        """For output that is sure to come later than the call, since only that can match."""
        result = self.call(
            "wait_for_text", pane_id=MAIN, patterns=[pattern], regex=True, timeout=PATIENCE
        )
        return Seen.with_echoed_code("\n".join(result["tail"] + result["matched_lines"]))

    def capture(self, pattern: str, lines: int | None, after: str = "") -> Seen:
        """For output that may be there already, or that is on the alternate screen."""
        deadline = time.monotonic() + PATIENCE
        time.sleep(QUICK)
        while True:
            text = self.server.call("capture_pane", pane_id=MAIN, max_lines=lines)
            new = text.rpartition(after)[2] if after else text
            if after in text and re.search(pattern, new, re.MULTILINE):
                return Seen.with_echoed_code(new)
            if time.monotonic() > deadline:
                return Seen("")
            time.sleep(POLL)

    def run(self, command: str, lines: int, only: str | None = None) -> Seen:
        # The line after the output is the next prompt.
        line = filtered(command, only)
        result = self.call("run_command", pane_id=MAIN, command=line, max_lines=lines + 1)
        return Seen("\n".join(result["output"]), result["exit_status"])

    def run_remote(self, command: str) -> Seen:
        # Its run_command has the shell call tmux, which a shell on another machine cannot.
        self.send_line(command + ECHO_CODE)
        return self.wait(CODE)

    def change_shell(self, command: str) -> None:
        # Its run_command uses a subshell.
        self.send_line(command)

    def start(self, command: str, ready: Expected) -> Seen:
        self.send_line(command + ECHO_CODE)
        pattern = f"{ready.pattern}|{CODE}"
        if ready.slow:
            return self.wait(pattern)
        return self.capture(pattern, None if ready.full_screen else STEP_LINES)

    def next_line(self, pattern: str) -> Seen:
        return self.wait(pattern)

    def step(self, line: str, prompt: Expected) -> Seen:
        self.send_line(line)
        if prompt.slow:
            return self.wait(prompt.pattern)
        return self.capture(prompt.pattern, STEP_LINES, after=line)

    def finish(self, text: str) -> Seen:
        if not text:
            return self.wait(CODE)
        self.server.call("send_keys", pane_id=MAIN, keys=text, literal=True, enter=False)
        return self.capture(CODE, STEP_LINES)

    def first_to_ask(self, prompts: dict[str, str], question: str) -> tuple[str, Seen]:
        typing = [{"session_name": name, "keys": prompt} for name, prompt in prompts.items()]
        self.call("send_keys_batch", operations=typing)
        # Its waits take one pane each.
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            time.sleep(POLL)
            for match in self.call("search_panes", pattern=question, regex=True)["matches"]:
                return match["session_name"], Seen("\n".join(match["matched_lines"]))
        return "", Seen("")
