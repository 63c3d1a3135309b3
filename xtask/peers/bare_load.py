"""Bare clients side by side, on one socket each. It prints how many calls they make in a second."""

import asyncio
import sys
import time

url, clients, count = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
address = url.split("/")[2]
START = '"id":"a","method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},'
START += '"clientInfo":{"name":"bare","version":"1"}}'
CALL = '"id":%d,"method":"tools/call","params":{"name":"get-sum","arguments":{"a":0,"b":2}}'


class Client:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.reader, self.writer = reader, writer
        self.head = f"POST /mcp HTTP/1.1\r\nhost: {address}\r\ncontent-type: application/json\r\n"
        self.head += "accept: application/json, text/event-stream\r\n"

    async def post(self, fields: str) -> str:
        body = f'{{"jsonrpc":"2.0",{fields}}}'
        self.writer.write(f"{self.head}content-length: {len(body)}\r\n\r\n{body}".encode())
        headers = (await self.reader.readuntil(b"\r\n\r\n")).decode()
        length = headers.lower().partition("content-length: ")[2].split("\r")[0]
        content = self.reader.readexactly(int(length)) if length else self.reader.readuntil(b"0\r\n\r\n")
        return headers + (await content).decode()


async def connect() -> Client:
    client = Client(*await asyncio.open_connection(*address.split(":")))
    session = (await client.post(START)).partition("mcp-session-id: ")[2].split("\r")[0]
    client.head += f"mcp-session-id: {session}\r\nmcp-protocol-version: 2025-11-25\r\n"
    await client.post('"method":"notifications/initialized"')
    return client


async def main() -> None:
    ids = iter(range(count))

    async def call(client: Client) -> int:
        return sum(["The sum of 0 and 2 is 2." in await client.post(CALL % id) for id in ids])

    connected = [await connect() for _ in range(clients)]
    started = time.perf_counter()
    right = sum(await asyncio.gather(*map(call, connected)))
    if right != count:
        sys.exit(f"{right} of {count} answers were right")
    print(count / (time.perf_counter() - started))


asyncio.run(main())
