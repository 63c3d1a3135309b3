"""The least that a client can do under 2025-11-25: the handshake, and then calls on one socket."""

import socket
import sys

url, count = sys.argv[1], int(sys.argv[2])
address = url.split("/")[2]
host, port = address.split(":")
connection = socket.create_connection((host, int(port)))
connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
head = f"POST /mcp HTTP/1.1\r\nhost: {address}\r\ncontent-type: application/json\r\n"
head += "accept: application/json, text/event-stream\r\n"


def post(fields: str) -> str:
    body = f'{{"jsonrpc":"2.0",{fields}}}'
    connection.sendall(f"{head}content-length: {len(body)}\r\n\r\n{body}".encode())
    reply = ""
    while True:
        reply += connection.recv(65536).decode()
        headers, _, content = reply.partition("\r\n\r\n")
        length = headers.lower().partition("content-length: ")[2].split("\r")[0]
        if len(content.encode()) == int(length) if length else content.endswith("0\r\n\r\n"):
            return reply


reply = post(
    '"id":"a","method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bare","version":"1"}}'
)
session = reply.partition("mcp-session-id: ")[2].split("\r")[0]
head += f"mcp-session-id: {session}\r\nmcp-protocol-version: 2025-11-25\r\n"
post('"method":"notifications/initialized"')
call = '"id":%d,"method":"tools/call","params":{"name":"get-sum","arguments":{"a":%d,"b":2}}'
print(sum(f"The sum of {a} and 2 is {a + 2}." in post(call % (a, a)) for a in range(count)), "passed")
