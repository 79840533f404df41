"""A load driver light enough to share two cores with the server: one thread, and connections kept open."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import msgspec


@dataclass
class Connection:
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter
    token: str

    async def request(self, method: str, path: str, content: Any = None) -> Any:
        body = b"" if content is None else msgspec.json.encode(content)
        self.writer.write(
            f"{method} {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {self.token}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n".encode()
            + body
        )
        head = await self.reader.readuntil(b"\r\n\r\n")
        length = re.search(rb"(?i)content-length: (\d+)", head)
        reply = await self.reader.readexactly(int(length[1])) if length else b""
        if not head.startswith(b"HTTP/1.1 200"):
            raise RuntimeError(f"{method} {path} failed: {head.splitlines()[0].decode()} {reply[:300]!r}")
        return msgspec.json.decode(reply)


@dataclass(frozen=True)
class Timings:
    seconds: float
    durations: list[float]

    def __add__(self, other: "Timings") -> "Timings":
        return Timings(self.seconds + other.seconds, self.durations + other.durations)

    @property
    def per_second(self) -> float:
        return len(self.durations) / self.seconds

    def percentile_ms(self, percent: int) -> float:
        return 1000 * sorted(self.durations)[len(self.durations) * percent // 100]


Step = Callable[[Connection], Awaitable[object]]


def drive(url: str, tokens: Sequence[str], step: Step, seconds: float) -> Timings:
    """Have one client per token repeat a step, without pause, for so many seconds."""
    durations: list[float] = []
    address = urlsplit(url)
    start = time.perf_counter()

    async def client(token: str) -> None:
        connection = Connection(*await asyncio.open_connection(address.hostname, address.port), token)
        while (began := time.perf_counter()) < start + seconds:
            await step(connection)
            durations.append(time.perf_counter() - began)
        connection.writer.close()

    async def crowd() -> None:
        await asyncio.gather(*map(client, tokens))

    asyncio.run(crowd())
    return Timings(time.perf_counter() - start, durations)
