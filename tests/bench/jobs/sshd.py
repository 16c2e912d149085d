"""An sshd on loopback, with keys of its own."""

from __future__ import annotations

import contextlib
import os
import shutil
import socket
import subprocess
import threading
from collections.abc import Iterator
from pathlib import Path


@contextlib.contextmanager
def sshd(directory: Path) -> Iterator[list[str]]:
    """Gives the command that logs in to a shell whose home is `directory`."""
    for key in ("host_key", "user_key"):
        keygen = ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key]
        subprocess.run(keygen, cwd=directory, check=True)
    config = directory / "sshd_config"
    config.write_text(
        f"HostKey {directory}/host_key\nAuthorizedKeysFile {directory}/user_key.pub\n"
        f"SetEnv HOME={directory}\nStrictModes no\nUsePAM no\nPasswordAuthentication no\n"
        "PermitUserRC no\nPrintLastLog no\nPrintMotd no\n"
    )
    # Run as root, sshd wants the empty directory that its service would have made.
    with contextlib.suppress(OSError):
        Path("/run/sshd").mkdir()
    program = shutil.which("sshd", path=f"{os.defpath}:/usr/sbin") or "sshd"
    servers: list[subprocess.Popen[bytes]] = []

    # Handing sshd its one connection leaves no race for a port.
    def serve(listener: socket.socket) -> None:
        with listener.accept()[0] as connection:
            command = [program, "-i", "-f", str(config)]
            servers.append(
                subprocess.Popen(command, stdin=connection.fileno(), stdout=connection.fileno())
            )

    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        host_key = (directory / "host_key.pub").read_text()
        (directory / "known_hosts").write_text(f"[127.0.0.1]:{port} {host_key}")
        threading.Thread(target=serve, args=[listener], daemon=True).start()
        options = [f"UserKnownHostsFile={directory}/known_hosts", "IdentitiesOnly=yes"]
        login = ["ssh", "-F", "none", "-t", f"-p{port}", f"-i{directory}/user_key"]
        try:
            yield [*login, *(f"-o{option}" for option in options), "127.0.0.1", "cd && bash"]
        finally:
            for server in servers:
                server.terminate()
                server.wait()
