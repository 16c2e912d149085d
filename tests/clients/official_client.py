#!/usr/bin/env python3
"""Calls every tool through the official Python MCP client, on an old and a new revision."""

from __future__ import annotations

import argparse
import asyncio
from pathlib import Path
from unittest import mock

from mcp import Client, StdioServerParameters
from mcp.types import ImageContent, TextContent

from tour import TOUR, Instance, instance, require

HANDSHAKE_REVISION = "2025-06-18"
MODERN_REVISION = "2026-07-28"


def connect(oriel: Instance, revision: str, *flags: str) -> Client:
    server = StdioServerParameters(
        command=str(oriel.binary), args=["mcp", *flags], env=oriel.env, cwd=oriel.home
    )
    return Client(server, mode="legacy" if revision == HANDSHAKE_REVISION else "auto")


async def check(oriel: Instance, revision: str, verbose: bool) -> None:
    async with connect(oriel, revision) as client:
        require(client.protocol_version == revision, f"negotiated {client.protocol_version}")
        listed = {tool.name for tool in (await client.list_tools()).tools}
        require(listed == {step.tool for step in TOUR}, f"the tour should call exactly {listed}")
        for step in TOUR:
            result = await client.call_tool(step.tool, step.arguments)
            texts = [block.text for block in result.content if isinstance(block, TextContent)]
            step.check("\n".join(texts), verbose)
            require(result.is_error == (step is TOUR[-1]), f"{step.tool}: isError is wrong")
            require(result.structured_content is None, "a model should get only text")
            has_image = any(isinstance(block, ImageContent) for block in result.content)
            require(has_image == ("inline" in step.arguments), f"{step.tool}: image {has_image}")

    reports: list[float] = []

    async def on_progress(progress: float, total: float | None, message: str | None) -> None:
        reports.append(progress)

    async with connect(oriel, revision, "--json") as client:
        arguments = {"session": "work", "command": "sleep 2"}
        result = await client.call_tool("run_command", arguments, progress_callback=on_progress)
        require((result.structured_content or {}).get("exit_code") == 0, f"--json gave {result}")
        require(reports, "a wait should report progress")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--oriel", type=Path, required=True, help="the built program")
    parser.add_argument("--verbose", action="store_true", help="print each result")
    options = parser.parse_args()
    # The client has no option for the revision that its handshake offers.
    with mock.patch("mcp.client.session.LATEST_HANDSHAKE_VERSION", HANDSHAKE_REVISION):
        for revision in (HANDSHAKE_REVISION, MODERN_REVISION):
            with instance(options.oriel) as oriel:
                asyncio.run(check(oriel, revision, options.verbose))
            print(f"ok: every tool on revision {revision}")


if __name__ == "__main__":
    main()
