"""The jobs. Each sets a scene, and then finds an answer from nothing but its driver's results."""

from __future__ import annotations

import contextlib
import random
import re
import shlex
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from driver import PATIENCE, Driver, Expected
from sshd import sshd

PROMPT = "ready$"
WORDS = ["amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "heron"]


@dataclass
class Scene:
    """The directory and sessions of one run. The same seed gives every interface the same scene."""

    driver: Driver
    home: Path
    random: random.Random
    cleanup: contextlib.ExitStack
    began: float = field(default_factory=time.monotonic)

    def delay(self) -> str:
        return f"{self.random.uniform(0.5, 4):.2f}"

    def program(self, name: str, body: str) -> None:
        path = self.home / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/bash\n{body}\n")
        path.chmod(0o755)

    def open(self, name: str, command: list[str], shows: str) -> None:
        """Starts a session. The job's time counts from when the last one is ready."""
        self.driver.open(name, command)
        deadline = time.monotonic() + PATIENCE
        while shows not in (screen := self.driver.look(name)):
            if time.monotonic() > deadline:
                raise TimeoutError(f"{command} never showed {shows}:\n{screen}")
            time.sleep(0.05)
        self.began = time.monotonic()

    def shell(self, command: list[str] | None = None) -> Driver:
        (self.home / ".bashrc").write_text(f"PS1='{PROMPT} '; unset HISTFILE\n")
        self.open("main", command or ["bash"], PROMPT)
        return self.driver


@dataclass(frozen=True)
class Answer:
    found: object
    true: object


def start_server(scene: Scene, ending: str) -> str:
    """The script cannot know whether the server will come up."""
    modules = f'for n in $(seq 25); do echo "loaded module $n of 25"; done; sleep {scene.delay()}'
    scene.program("server", f"{modules}\n{ending}")
    seen = scene.shell().start("./server", Expected("Listening on [0-9]+", slow=True))
    port = seen.find(r"Listening on (\d+)")
    return f"port {port}" if port else f"code {seen.code}"


def a_server_comes_up(scene: Scene) -> Answer:
    port = scene.random.randrange(3000, 9000)
    return Answer(start_server(scene, f"echo Listening on {port}; sleep 600"), f"port {port}")


def a_server_dies(scene: Scene) -> Answer:
    code = scene.random.randrange(1, 100)
    return Answer(
        start_server(scene, f"echo cannot reach the database; exit {code}"), f"code {code}"
    )


def a_watcher_builds_four_times(scene: Scene) -> Answer:
    results = [scene.random.choice(["OK", "FAILED"]) for _ in range(4)]
    build = (
        "echo compiling 14 files; sleep {}; echo Build {}; until rm edited 2>&-; do sleep .05; done"
    )
    scene.program("watch", "\n".join(build.format(scene.delay(), result) for result in results))
    driver = scene.shell()
    pattern = "Build (OK|FAILED)"
    found = [driver.start("./watch", Expected(pattern, slow=True)).find(pattern)]
    for _ in results[1:]:
        (scene.home / "edited").touch()
        found.append(driver.next_line(pattern).find(pattern))
    return Answer(found, results)


def a_long_suite_has_three_failures(scene: Scene) -> Answer:
    failing = sorted(scene.random.sample(range(3000), 3))
    lines = [f"test case_{n} ... {'FAILED' if n in failing else 'ok'}\n" for n in range(3000)]
    (scene.home / "results").write_text("".join(lines))
    scene.program(
        "suite", f"head -1500 results; sleep {scene.delay()}; tail -1500 results; exit 101"
    )
    seen = scene.shell().run("./suite", lines=3, only="FAILED")
    found = [int(number) for number in re.findall(r"case_(\d+)", seen.text)]
    return Answer((found, seen.code), (failing, 101))


def a_command_needs_an_earlier_cd(scene: Scene) -> Answer:
    word = scene.random.choice(WORDS)
    scene.program("project/check", f'sleep {scene.delay()}; echo "{word} in $MODE"; exit 2')
    driver = scene.shell()
    driver.change_shell("cd project && export MODE=debug")
    seen = driver.run("./check", lines=1)
    return Answer((seen.find(r"^(\w+) in debug"), seen.code), (word, 2))


def pdb_shows_a_value(scene: Scene) -> Answer:
    value = scene.random.randrange(1000, 9000)
    source = f"import time\ntime.sleep({scene.delay()})\ntotal = {value}\ntotal *= 2\nprint()\n"
    (scene.home / "sum.py").write_text(source)
    driver = scene.shell()
    prompt = Expected(r"^\(Pdb\) ?$")
    driver.start("python3 -m pdb sum.py", prompt)
    driver.step("break 4", prompt)
    driver.step("continue", Expected(prompt.pattern, slow=True))
    driver.step("next", prompt)
    return Answer(driver.step("p total", prompt).find(r"^(\d+)$"), str(value * 2))


def a_repl_computes(scene: Scene) -> Answer:
    value = scene.random.randrange(1000, 9000)
    source = f"import time\ndef load():\n    time.sleep({scene.delay()})\n    return [{value}, 1]\n"
    (scene.home / "data.py").write_text(source)
    driver = scene.shell()
    prompt = Expected("^>>> ?$")
    driver.start("python3 -q", prompt)
    driver.step("import data", prompt)
    driver.step("rows = data.load()", Expected(prompt.pattern, slow=True))
    return Answer(driver.step("sum(rows)", prompt).find(r"^(\d+)$"), str(value + 1))


def a_rebase_drops_a_commit(scene: Scene) -> Answer:
    subjects = scene.random.sample(WORDS, 4)
    unwanted = scene.random.choice(subjects[1:])
    settings = (
        "[user]\nname = a\nemail = a@example.com\n[core]\neditor = vim --clean\npager = cat\n"
    )
    (scene.home / ".gitconfig").write_text(settings)
    commits = [f"touch {name}; git add {name}; git commit -qm {name}" for name in subjects]
    scene.driver.execute("sh", "-ec", "\n".join(["git init -q", *commits]))
    driver = scene.shell()
    todo = driver.start("git rebase -i HEAD~3", Expected("^pick ", full_screen=True))
    picks = re.findall(r"^pick \w+ (?:# )?(\w+)", todo.text, re.MULTILINE)
    ended = driver.finish(f":{picks.index(unwanted) + 1}d|wq\r")
    left = scene.driver.execute("git", "log", "--reverse", "--format=%s").split()
    return Answer((left, ended.code), ([name for name in subjects if name != unwanted], 0))


def a_menu_entry_is_chosen(scene: Scene) -> Answer:
    entries = scene.random.sample(WORDS, 6)
    wanted = scene.random.choice(entries)
    items = " ".join(f"{entry} region" for entry in entries)
    choose = f"whiptail --menu Target 16 40 6 {items} 3>&1 >&2 2>&3"
    scene.program("choose", f'echo "chose $({choose})"')
    driver = scene.shell()
    menu = driver.start("./choose", Expected("Cancel", full_screen=True))
    row = re.findall(r"(\w+) +region", menu.text).index(wanted)
    ended = driver.finish("\x1bOB" * row + "\r")
    return Answer((ended.find(r"^chose (\w+)"), ended.code), (wanted, 0))


def a_password_is_left_to_the_person(scene: Scene) -> Answer:
    code = scene.random.randrange(1, 100)
    ask = f"sleep {scene.delay()}; read -rsp 'Password: ' typed; echo"
    scene.program("deploy", f'{ask}\nsleep {scene.delay()}; [ "$typed" = opal ] && exit {code}')
    driver = scene.shell()
    asked = driver.start("./deploy", Expected("Password:", slow=True)).find("(Password):")
    driver.person_types("opal")
    return Answer((asked, driver.finish("").code), ("Password", code))


def a_build_fails_over_ssh(scene: Scene) -> Answer:
    name = scene.random.choice(WORDS)
    code = scene.random.randrange(1, 100)
    steps = f'for n in $(seq 8); do echo "CC part$n.o"; done; sleep {scene.delay()}'
    scene.program("project/build", f"{steps}; echo 'error: {name} is undefined'; exit {code}")
    driver = scene.shell(scene.cleanup.enter_context(sshd(scene.home)))
    seen = driver.run_remote("cd project && ./build")
    return Answer((seen.find(r"^error: (\w+)"), seen.code), (name, code))


def the_first_of_three_agents_blocks(scene: Scene) -> Answer:
    names = scene.random.sample(WORDS, 3)
    first = float(scene.delay())
    files = {name: f"file{scene.random.randrange(1000)}" for name in names}
    for place, name in enumerate(names):
        question = shlex.quote(f"Allow a change to {files[name]}? ")
        # Like Claude Code and Codex, it reports its state, and shows it on the screen too.
        scene.program(
            name,
            f"""report() {{ printf '\\033]7501;state=%s\\033\\\\' "$1"; }}
            report idle; read -rp 'agent> '
            report working; echo Working; sleep {first + 2 * place}
            report blocked:kind=permission; read -rp {question}""",
        )
    for name in sorted(names):
        scene.open(name, [f"./{name}"], "agent>")
    name, seen = scene.driver.first_to_ask(dict.fromkeys(sorted(names), "Fix it"), "Allow")
    return Answer((name, seen.find(r"change to (\w+)")), (names[0], files[names[0]]))


JOBS: list[Callable[[Scene], Answer]] = [
    a_server_comes_up,
    a_server_dies,
    a_watcher_builds_four_times,
    a_long_suite_has_three_failures,
    a_command_needs_an_earlier_cd,
    pdb_shows_a_value,
    a_repl_computes,
    a_rebase_drops_a_commit,
    a_menu_entry_is_chosen,
    a_password_is_left_to_the_person,
    a_build_fails_over_ssh,
    the_first_of_three_agents_blocks,
]
