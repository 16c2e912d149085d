#!/usr/bin/env python3
"""Runs the real Claude Code and Codex, with a scripted model, as Oriel's clients and guests."""

from __future__ import annotations

import argparse
import json
import os
import re
import shlex
import shutil
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from tour import TOUR, Instance, Json, instance, require


@dataclass(frozen=True)
class Agent:
    """One client under the rig."""

    name: str
    clients: Path
    rig: Path
    verbose: bool

    def command(self, oriel: Instance, turns: list[Json], *flags: str) -> list[str]:
        script = oriel.home / "turns.json"
        script.write_text(json.dumps(turns))
        client = ["--bin", str(self.clients / self.name), "--env", f"PATH={path_with_node(oriel)}"]
        model = ["--script", str(script), "--log", "model.jsonl"]
        return [sys.executable, str(self.rig), self.name, *client, *model, *flags]


def path_with_node(oriel: Instance) -> str:
    """Codex's launcher needs node, but not the clients that may be installed beside it."""
    link = oriel.home / "node" / "node"
    if not link.exists():
        link.parent.mkdir()
        link.symlink_to(shutil.which("node") or sys.exit("node is not installed"))
    return f"{link.parent}:{os.defpath}"


def logged(oriel: Instance, kind: str) -> list[Json]:
    entries = map(json.loads, (oriel.home / "model.jsonl").read_text().splitlines())
    return [entry["data"] for entry in entries if entry["kind"] == kind]


def text_of(result: Json) -> str:
    """A tool result as the model received it, in either vendor's format."""
    content = result.get("content", result.get("output"))
    if isinstance(content, str):
        return content
    return "\n".join(part.get("text", "[image]") for part in content or [])


def calls_every_tool(agent: Agent, oriel: Instance) -> None:
    server = shlex.join([f"ORIEL_HOME={oriel.env['ORIEL_HOME']}", str(oriel.binary), "mcp"])
    turns: list[Json] = [{"tool": f"mcp__oriel__{s.tool}", "args": s.arguments} for s in TOUR]
    # With this model Codex calls tools directly, so that results arrive as they are.
    direct = ["--arg=-mgpt-5.5"] if agent.name == "codex" else []
    oriel.run(
        *agent.command(oriel, [*turns, {"say": "Done."}], "--mcp", f"oriel={server}", *direct)
    )
    for step, result in zip(TOUR, logged(oriel, "tool_result"), strict=True):
        text = text_of(result)
        step.check(text, agent.verbose)
        require(("[image]" in text) == ("inline" in step.arguments), f"the image is wrong: {text}")
    journal = oriel.run(oriel.binary, "journal")
    require(agent.name in journal, f"the journal should name the client:\n{journal}")


def takes_prompts_and_a_permission(agent: Agent, oriel: Instance) -> None:
    turns: list[Json] = [
        {"shell": "touch approved", "escalate": True, "delay": 1},
        {"say": "The first answer."},
        {"say": "The second answer."},
    ]
    flags = ["--tui", *(["--arg=--no-daemon"] if agent.name == "codex" else [])]
    oriel.call("spawn_session", command=agent.command(oriel, turns, *flags), name="guest")

    def expect(tool: str, wanted: Json, **arguments: object) -> str:
        result = oriel.call(tool, session="guest", timeout_ms=120_000, **arguments)
        output = str(result.pop("output"))
        if agent.verbose:
            print(f"--- {tool} {arguments}\n{result}\n{output}")
        screen = "\n".join(oriel.call("read_screen", session="guest")["lines"])
        require(wanted.items() <= result.items(), f"{tool}: {wanted} is not in {result}:\n{screen}")
        return output

    approved = oriel.home / "approved"
    expect("wait_for", {"status": "idle", "confidence": "precise"}, status=["idle"])
    blocked = {"outcome": "blocked", "kind": "permission", "delivered": True}
    dialog = expect("prompt_agent", blocked, prompt="Make the file.")
    require("touch approved" in dialog and not approved.exists(), f"the dialog:\n{dialog}")
    expect("send_input", {"settled": True}, keys=["enter"])
    first = expect("prompt_agent", {"outcome": "done"})
    require(approved.exists() and "The first answer." in first, f"the first turn:\n{first}")
    second = expect("prompt_agent", {"outcome": "done", "delivered": True}, prompt="Once\nmore.")
    require("second answer" in second and "first answer" not in second, f"the second:\n{second}")
    prompts = json.dumps(logged(oriel, "input"))
    require(prompts.count(r"Once\nmore.") == 1, "the prompt should arrive whole, and once")
    oriel.call("close_session", session="guest")


def gives_whole_answers_and_true_outcomes(agent: Agent, oriel: Instance) -> None:
    short = [f"line {number} of the answer" for number in range(120)]
    tall = ["again"] * 3 + [f"row {number}" for number in range(1500)]
    answers = [short, short, tall]
    turns: list[Json] = [{"say": "  \n".join(lines)} for lines in answers]
    turns += [{"say": "Never said.", "delay": 300}]
    flags = ["--tui", *(["--arg=--no-daemon"] if agent.name == "codex" else [])]
    oriel.call("spawn_session", command=agent.command(oriel, turns, *flags), name="guest")
    oriel.call("wait_for", session="guest", status=["idle"], timeout_ms=120_000)

    def prompt(outcome: str, **arguments: object) -> str:
        result = oriel.call("prompt_agent", session="guest", **arguments)
        if agent.verbose:
            print(f"--- prompt_agent {arguments}\n{result}")
        require(result["outcome"] == outcome and not result["truncated"], f"{arguments}: {result}")
        return str(result["output"])

    for lines in answers:
        output = prompt("done", prompt="Say a lot.\nThank you.")
        found = re.findall(r"(?m)(line \d+ of the answer|row \d+|again)$", output)
        require(found == lines, f"the answer should come whole, and once:\n{output}")
    require("Model" in prompt("done", prompt="/status"), "/status should show the model")
    oriel.call("send_input", session="guest", keys=["escape"])
    prompt("done", prompt="/clear")
    prompt("running", prompt="Take your time.", timeout_ms=1000)
    oriel.call("send_input", session="guest", keys=["escape"])
    prompt("interrupted")
    oriel.call("close_session", session="guest")


def is_set_up_in_one_command(agent: Agent, oriel: Instance) -> None:
    # The rig runs this script in place of the client, so that all of it is inside the rig's
    # namespace and home. The second run has a registration to replace.
    script = oriel.home / "bin" / agent.name
    script.parent.mkdir()
    program = shlex.quote(str(oriel.binary))
    script.write_text(f"""#!/bin/sh -e
        export ORIEL_HOME={shlex.quote(oriel.env["ORIEL_HOME"])}
        export PATH={shlex.quote(str(agent.clients))}:"$PATH"
        {program} setup {agent.name}
        {program} setup {agent.name}
        {agent.name} mcp list
        {program} doctor
    """)
    script.chmod(0o755)
    said = oriel.run(*replace(agent, clients=script.parent).command(oriel, []))
    if agent.verbose:
        print(said)
    server = re.escape(str(oriel.binary))
    require(re.search(rf"(?m)^oriel\b.*{server} +mcp.*(Connected|enabled)", said), said)
    require(re.search(rf"(?m)^ok +{agent.name} +registered", said), said)


def is_resumed_after_a_reboot(agent: Agent, oriel: Instance) -> None:
    # As above, a script takes the client's place. The rig's flags for the client follow its own.
    script = oriel.home / "bin" / agent.name
    script.parent.mkdir()
    scenario = Path(__file__).absolute().with_name("reboot.py")
    command = shlex.join([sys.executable, str(scenario), str(oriel.binary), agent.name])
    script.write_text(f"""#!/bin/sh -e
        export PATH={shlex.quote(str(agent.clients))}:"$PATH"
        exec {command} "$@"
    """)
    script.chmod(0o755)
    turns: list[Json] = [{"say": "Done.", "delay": 1}] * 2
    said = oriel.run(*replace(agent, clients=script.parent).command(oriel, turns, "--tui"))
    if agent.verbose:
        print(said)


CHECKS = [
    calls_every_tool,
    takes_prompts_and_a_permission,
    gives_whole_answers_and_true_outcomes,
    is_set_up_in_one_command,
    is_resumed_after_a_reboot,
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--oriel", type=Path, required=True, help="the built program")
    parser.add_argument("--clients", type=Path, required=True, help="where claude and codex are")
    parser.add_argument("--rig", type=Path, required=True, help="offline_agent.py")
    parser.add_argument("--only", default="", help="run only the checks whose line holds this")
    parser.add_argument("--verbose", action="store_true", help="print each result")
    options = parser.parse_args()
    for name in ("claude", "codex"):
        agent = Agent(name, options.clients.absolute(), options.rig.absolute(), options.verbose)
        require((agent.clients / name).is_file(), f"{name} is not in {agent.clients}")
        for check in CHECKS:
            title = f"{name} {check.__name__.replace('_', ' ')}"
            if options.only in title:
                with instance(options.oriel) as oriel:
                    check(agent, oriel)
                print(f"ok: {title}", flush=True)


if __name__ == "__main__":
    main()
