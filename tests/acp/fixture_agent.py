"""An ACP agent that follows a script: `fixture_agent.py SCRIPT.json`.

The script is a list of steps, each an object with one of these keys:

    expect  the next frame from the client must contain this; `as` names it for a later reply
    reply   answer the last expected request, or the one named by `to`, with this result
    fail    the same with this error
    send    write this frame, `times` times, while playing the steps in `meanwhile`
    raw     write this text as it is
    stderr  write this line to standard error
    spawn   start a child that ignores SIGTERM, and write both process ids to this file
    create  make this file
    await   wait until this file exists
    hang    never read or end again
    exit    end with this code

The client must send exactly what is expected and nothing more. Otherwise the agent says why on
standard error and exits with 3, so exit code 0 shows that the whole script was played.
"""

from __future__ import annotations

import json
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Any, NoReturn


def give_up(reason: str) -> NoReturn:
    print(f"fixture: {reason}", file=sys.stderr)
    sys.exit(3)


def contains(actual: object, wanted: object) -> bool:
    """Objects may have more keys than are wanted; a wanted null also matches an absent key."""
    if isinstance(wanted, dict) and isinstance(actual, dict):
        return all(contains(actual.get(key), value) for key, value in wanted.items())
    if isinstance(wanted, list) and isinstance(actual, list):
        return len(actual) == len(wanted) and all(map(contains, actual, wanted))
    return bool(actual == wanted)


def write(text: str) -> None:
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()


def send(frame: dict[str, Any], times: int = 1) -> None:
    line = json.dumps({"jsonrpc": "2.0", **frame}) + "\n"
    for _ in range(times):
        write(line)


def expect(wanted: dict[str, Any]) -> object:
    """Reads one frame and gives its id."""
    line = sys.stdin.buffer.readline()
    if not line or not contains(frame := json.loads(line), {"jsonrpc": "2.0", **wanted}):
        give_up(f"expected {json.dumps(wanted)[:500]}, got {line[:500]!r}")
    return frame.get("id")


def spawn(path: Path) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"])
    path.write_text(f"{os.getpid()} {child.pid}")


def play(steps: list[dict[str, Any]]) -> None:
    requests: dict[str, Any] = {}
    for step in steps:
        if "expect" in step:
            request = expect(step["expect"])
            if request is not None and "method" in step["expect"]:
                requests[step.get("as", "last")] = request
        elif "reply" in step:
            send({"id": requests[step.get("to", "last")], "result": step["reply"]})
        elif "fail" in step:
            send({"id": requests[step.get("to", "last")], "error": step["fail"]})
        elif "send" in step:
            sender = threading.Thread(target=send, args=(step["send"], step.get("times", 1)))
            sender.start()
            play(step.get("meanwhile", []))
            sender.join()
        elif "create" in step:
            Path(step["create"]).touch()
        elif "raw" in step:
            write(step["raw"])
        elif "stderr" in step:
            print(step["stderr"], file=sys.stderr, flush=True)
        elif "spawn" in step:
            spawn(Path(step["spawn"]))
        elif "await" in step:
            while not Path(step["await"]).exists():
                time.sleep(0.01)
        elif "hang" in step:
            time.sleep(120)
        elif "exit" in step:
            sys.exit(step["exit"])
        else:
            give_up(f"unknown step {step}")


if __name__ == "__main__":
    play(json.loads(Path(sys.argv[1]).read_bytes()))
    if extra := sys.stdin.buffer.readline():
        give_up(f"the script is over, but got {extra[:500]!r}")
