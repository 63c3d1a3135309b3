"""An SMTP server that requires TLS and AUTH. Usage: mail_server.py starttls|tls

It writes the CA of its certificate to `ca.pem` in the current folder, and prints its port. Each message becomes a
line of `received.jsonl`, and each AUTH a line of `sign-ins`. `gone@` is refused for good, and `full@` the first time.
"""

import asyncio
import json
import ssl
import subprocess
import sys
from pathlib import Path

from aiosmtpd.smtp import SMTP, AuthResult, Envelope, LoginPassword, Session


def tls_context() -> ssl.SSLContext:
    new = [
        "openssl",
        "req",
        "-x509",
        "-config",
        "/dev/null",
        "-nodes",
        "-newkey",
        "ec",
        "-pkeyopt",
        "ec_paramgen_curve:P-256",
    ]
    authority = [
        "-subj",
        "/CN=Test CA",
        "-addext",
        "basicConstraints=critical,CA:TRUE",
        "-keyout",
        "ca.key",
        "-out",
        "ca.pem",
    ]
    issued = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost", "-CA", "ca.pem", "-CAkey", "ca.key"]
    subprocess.run(new + authority, check=True, capture_output=True)
    subprocess.run([*new, *issued, "-keyout", "server.key", "-out", "server.pem"], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("server.pem", "server.key")
    return context


def append_line(name: str, line: str) -> None:
    with Path(name).open("a") as file:
        print(line, file=file)


class Mailboxes:
    def __init__(self) -> None:
        self.is_full = True

    async def handle_RCPT(
        self, _server: SMTP, _session: Session, envelope: Envelope, address: str, _options: list[str]
    ) -> str:
        if address.startswith("gone@"):
            return "550 No such user"
        if address.startswith("full@") and self.is_full:
            self.is_full = False
            return "452 Mailbox is full"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server: SMTP, session: Session, envelope: Envelope) -> str:
        entry = {
            "to": envelope.rcpt_tos,
            "greeting": session.host_name,
            "signedIn": session.authenticated,
            "encrypted": server.transport.get_extra_info("ssl_object") is not None,
        }
        append_line("received.jsonl", json.dumps(entry))
        return "250 OK"


def authenticate(
    _server: SMTP, _session: Session, _envelope: Envelope, mechanism: str, given: LoginPassword
) -> AuthResult:
    append_line("sign-ins", mechanism)
    return AuthResult(success=(given.login, given.password) == (b"alerts", b"mail-password"), handled=False)


async def main() -> None:
    context = tls_context()
    is_starttls = sys.argv[1] == "starttls"
    mailboxes = Mailboxes()

    def session() -> SMTP:
        return SMTP(
            mailboxes,
            hostname="localhost",
            tls_context=context if is_starttls else None,
            require_starttls=is_starttls,
            authenticator=authenticate,
            auth_required=True,
            # aiosmtpd knows only of the TLS that it starts itself.
            auth_require_tls=is_starttls,
        )

    server = await asyncio.get_running_loop().create_server(
        session, "127.0.0.1", 0, ssl=None if is_starttls else context
    )
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


asyncio.run(main())
