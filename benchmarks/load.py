"""A lean HTTP client, so that the server is what gets measured."""

import asyncio
import itertools
import json
import re
import time
from collections.abc import Iterator
from typing import Any

from tests.harness import Server


def ordinary_requests(server: Server, actions: list[dict[str, Any]]) -> list[bytes]:
    """The actions that autopilot lets through, since the others would wait for the owner."""
    lines = "".join(json.dumps(action) + "\n" for action in actions)
    decisions = server.jmax("check", "--batch", "--autopilot", "on", input=lines).stdout.splitlines()
    head = f"POST /api/v1/authorize HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {server.token}\r\n"
    bodies = (
        json.dumps(action)
        for action, line in zip(actions, decisions, strict=True)
        if json.loads(line)["verdict"] == "allow"
    )
    return [f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode() for body in bodies]


async def _client(port: int, requests: Iterator[bytes], times: list[float]) -> None:
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    for request in requests:
        start = time.perf_counter()
        writer.write(request)
        length = re.findall(rb"(?i)content-length: (\d+)", await reader.readuntil(b"\r\n\r\n"))[0]
        body = await reader.readexactly(int(length))
        times.append(time.perf_counter() - start)
        if b'"allow"' not in body:
            raise RuntimeError(f"not allowed: {body!r}")
    writer.close()


def fire(port: int, requests: list[bytes], count: int, clients: int = 1) -> tuple[list[float], float]:
    """Each request's seconds on kept-alive connections, and the requests a second."""
    queue, times = itertools.islice(itertools.cycle(requests), count), list[float]()

    async def run() -> None:
        await asyncio.gather(*(_client(port, queue, times) for _ in range(clients)))

    start = time.perf_counter()
    asyncio.run(run())
    return times, count / (time.perf_counter() - start)


async def empty_route(scope: Any, receive: Any, send: Any) -> None:
    await receive()
    await send({"type": "http.response.start", "status": 200, "headers": [(b"content-length", b"7")]})
    await send({"type": "http.response.body", "body": b'"allow"'})
