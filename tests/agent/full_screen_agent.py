"""A coding agent that draws and reports as Claude Code and Codex do, on the alternate screen.

It shows the end of the conversation above an input box, pins the prompt to the top row once that
has scrolled off, and redraws when the terminal's size changes. A prompt is one of:

    count N    answers with N numbered lines
    same N     answers with N equal lines
    ask N      says N lines, asks for permission, and then says N more
    quick      answers without any report
    slow       works until Escape or Ctrl+C
    rigid      from now on, ignores changes of size
    /review N  answers with N numbered lines, and does not repeat the prompt
    late       reports that it needs permission a second before it shows that
    /status    opens a dialog, without a report, until Escape
    /clear     forgets the conversation, without a report

Enter starts a new row of the box if it follows a backslash, or the word `stuck`. It completes a
last word that starts with a colon.

While there is a file `hold`, it starts to show a turn only after another Enter. If there is a file
`undrawn` too, the prompt stays in the box until then.
"""

from __future__ import annotations

import os
import signal
import sys
import time
import tty

BOX = "> "


class Agent:
    def __init__(self) -> None:
        self.conversation = ["", "Welcome"]
        self.prompt = ""
        self.draft = ""
        self.dialog: list[str] = []

    def draw(self) -> None:
        footer = self.dialog or ["─" * 20, *(BOX + self.draft).split("\n")]
        room = os.get_terminal_size().lines - len(footer)
        rows = self.conversation[-room:]
        if self.prompt and len(self.conversation) > room and self.prompt not in rows:
            rows[0] = self.prompt
        rows += [""] * (room - len(rows)) + footer
        os.write(1, ("\x1b[?2026h\x1b[2J\x1b[H" + "\r\n".join(rows) + "\x1b[?2026l").encode())

    def report(self, state: str) -> None:
        os.write(1, f"\x1b]7501;state={state}\x1b\\".encode())
        self.draw()

    def await_key(self, *keys: bytes) -> None:
        while sys.stdin.buffer.read(1) not in keys:
            pass
        self.dialog = []

    def command(self, name: str) -> None:
        if name == "/clear":
            self.conversation = ["", "Cleared"]
            self.prompt = ""
            return
        if name.startswith("/review"):
            self.report("working")
            self.conversation += ["", *(f"  line {n + 1}" for n in range(int(name.split()[1])))]
            self.report("done")
            return
        self.dialog = ["Version 1", "Escape closes this"]
        self.draw()
        self.await_key(b"\x1b")

    def turn(self, prompt: str) -> None:
        if os.path.exists("hold"):
            self.draft = prompt if os.path.exists("undrawn") else ""
            self.report("working")
            self.await_key(b"\r")
            self.draft = ""
        self.prompt = "! " + prompt[1:] if prompt.startswith("!") else BOX + prompt
        self.conversation += ["", self.prompt, ""]
        kind, _, count = prompt.rstrip("\\ ").partition(" ")
        numbers = range(1, int(count.split(" ")[0] or 0) + 1)
        if kind == "quick":
            self.conversation.append("  at once")
            return
        self.report("working")
        if kind == "slow":
            self.await_key(b"\x1b", b"\x03")
            self.report("idle")
            return
        if kind == "late":
            self.report("blocked:kind=permission")
            time.sleep(1)
            self.dialog = ["Allow it?", "> 1. Yes"]
            self.draw()
            self.await_key(b"\r")
        if kind == "rigid":
            signal.signal(signal.SIGWINCH, signal.SIG_IGN)
        if kind == "ask":
            self.conversation += [f"  before {number}" for number in numbers]
            self.dialog = ["Allow it?", "> 1. Yes"]
            self.report("blocked:kind=permission")
            self.await_key(b"\r")
        if kind == "quote":
            self.conversation += ["  You asked:", self.prompt]
        self.conversation += ["  same" if kind == "same" else f"  line {n}" for n in numbers]
        self.report("done")

    def run(self) -> None:
        tty.setraw(0)
        os.write(1, b"\x1b[?1049h")
        signal.signal(signal.SIGWINCH, lambda *_: self.draw())
        self.report("idle")
        while key := sys.stdin.buffer.read(1).decode():
            if key == "\r" and self.draft.endswith(("\\", "stuck")):
                self.draft = self.draft.removesuffix("\\") + "\n"
                self.conversation.append("  a hint")
            elif key == "\r":
                self.draft += "_completed" if self.draft.split(" ")[-1].startswith(":") else ""
                line, self.draft = self.draft, ""
                (self.command if line.startswith("/") else self.turn)(line)
            else:
                self.draft += key
            self.draw()


if __name__ == "__main__":
    Agent().run()
