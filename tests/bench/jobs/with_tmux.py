"""Plain tmux. A call is one run of `tmux`, which may chain any number of its commands."""

from __future__ import annotations

import shlex
import time

from driver import CODE, COLS, ECHO_CODE, PATIENCE, POLL, ROWS, Cost, Driver, Expected, Seen

# How long a call lets a quick program answer before it looks.
QUICK = 0.3
# It clears the screen, so that only what is new is matched and captured.
CLEAR = ["send", "-R"]
CAPTURE = ["capturep", "-p"]
# The shell tells tmux of a command's end, so that a call can wait for it.
SIGNAL_END = f"{ECHO_CODE}; tmux wait -S end"


def filtered(command: str, only: str | None) -> str:
    return f"(set -o pipefail; {command} | grep -E {shlex.quote(only)})" if only else command


class TmuxSessions(Driver):
    """Sessions in a tmux server of their own, whose socket `TMUX_TMPDIR` selects."""

    def __init__(self, env: dict[str, str], cost: Cost) -> None:
        super().__init__({**env, "TMUX_TMPDIR": env["HOME"]}, cost)

    def open(self, name: str, command: list[str]) -> None:
        size = ["-x", str(COLS), "-y", str(ROWS)]
        self.execute("tmux", "-f", "/dev/null", "new", "-d", "-s", name, *size, *command)
        self.execute("tmux", "set", "-s", "exit-empty", "off")

    def look(self, name: str) -> str:
        return self.execute("tmux", *CAPTURE, "-t", name)

    def person_types(self, line: str) -> None:
        self.execute("tmux", "send", "-l", f"{line}\r")

    def close(self) -> None:
        self.execute("tmux", "kill-server")


class Tmux(TmuxSessions):
    def call(self, *commands: list[str]) -> str:
        words = [word for command in commands for word in [";", *command]][1:]
        result = self.execute("tmux", *words)
        self.cost.count("tmux " + r" \; ".join(map(shlex.join, commands)), result)
        return result

    def poll(self, first: list[list[str]], look: list[str], slow: bool) -> str:
        """Runs `first`, and then `look` until that prints something."""
        deadline = time.monotonic() + PATIENCE
        result = self.call(*first, ["run", "-d", str(POLL if slow else QUICK)], look)
        while not result and time.monotonic() < deadline:
            result = self.call(["run", "-d", str(POLL)], look)
        return result

    def screen_with(self, first: list[list[str]], pattern: str, slow: bool) -> Seen:
        look = ["if", "-F", f"#{{C/r:{pattern}}}", shlex.join(CAPTURE)]
        return Seen.with_echoed_code(self.poll(first, look, slow))

    def run(self, command: str, lines: int, only: str | None = None) -> Seen:
        line = ["send", filtered(command, only) + SIGNAL_END, "Enter"]
        return Seen.with_echoed_code(self.call(CLEAR, line, ["wait", "end"], CAPTURE))

    def run_remote(self, command: str) -> Seen:
        return self.screen_with([CLEAR, ["send", command + ECHO_CODE, "Enter"]], CODE, slow=True)

    def change_shell(self, command: str) -> None:
        self.call(["send", command, "Enter"])

    def start(self, command: str, ready: Expected) -> Seen:
        line = ["send", command + SIGNAL_END, "Enter"]
        return self.screen_with([line], f"{ready.pattern}|{CODE}", ready.slow)

    def next_line(self, pattern: str) -> Seen:
        return self.screen_with([CLEAR], pattern, slow=True)

    def step(self, line: str, prompt: Expected) -> Seen:
        return self.screen_with([CLEAR, ["send", line, "Enter"]], prompt.pattern, prompt.slow)

    def finish(self, text: str) -> Seen:
        typing = [["send", "-l", text]] if text else []
        return Seen.with_echoed_code(self.call(*typing, ["wait", "end"], CAPTURE))

    def first_to_ask(self, prompts: dict[str, str], question: str) -> tuple[str, Seen]:
        typing = [["send", "-t", name, prompt, "Enter"] for name, prompt in prompts.items()]
        look = ["lsp", "-a", "-f", f"#{{C/r:{question}}}", "-F", "#S"]
        name = self.poll(typing, look, slow=True).partition("\n")[0]
        return name, Seen(self.call([*CAPTURE, "-t", name]))
