"""Receives alerts by webhook, Slack and SMTP, and plays a service that fails to order.

In the current folder, each alert becomes a line of `received.jsonl`. While a file `down` exists, webhooks get 503.
`GET /NAME` answers with the next letter of the file NAME, whose last letter stays. It prints its HTTP port.
"""

import asyncio
import email
import email.policy
import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from aiosmtpd.smtp import SMTP, AuthResult, Envelope, LoginPassword, Session
from standardwebhooks import Webhook

lock = threading.Lock()


def note(**entry: object) -> None:
    with lock, open("received.jsonl", "a") as received:
        print(json.dumps(entry), file=received)


class Web(BaseHTTPRequestHandler):
    def answer(self, status: int, text: str = "") -> None:
        self.send_response(status)
        self.end_headers()
        self.wfile.write(text.encode())

    def do_GET(self) -> None:
        with lock:
            script = Path(self.path[1:])
            letters = script.read_text()
            if len(letters) > 1:
                script.write_text(letters[1:])
        self.answer(200, letters[:1])

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["content-length"]))
        if Path("down").exists():
            return self.answer(503)
        if self.path == "/slack":
            note(by="slack", body=json.loads(body))
        else:
            note(
                by="webhook", id=self.headers["webhook-id"], body=Webhook(sys.argv[1]).verify(body, dict(self.headers))
            )
        self.answer(200)

    def log_message(self, *_: object) -> None:
        pass


class Mail:
    async def handle_DATA(self, server: SMTP, session: Session, envelope: Envelope) -> str:
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        note(
            by="email",
            to=envelope.rcpt_tos,
            subject=message["subject"],
            text=message.get_content(),
            signedIn=session.authenticated,
        )
        return "250 OK"


def authenticate(
    server: SMTP, session: Session, envelope: Envelope, mechanism: str, given: LoginPassword
) -> AuthResult:
    return AuthResult(success=given.password == b"mail-password", handled=False)


async def main() -> None:
    loop = asyncio.get_running_loop()
    smtp = await loop.create_server(
        lambda: SMTP(Mail(), hostname="localhost", authenticator=authenticate, auth_require_tls=False), "127.0.0.1", 0
    )
    Path("smtp-port").write_text(str(smtp.sockets[0].getsockname()[1]))
    web = ThreadingHTTPServer(("127.0.0.1", 0), Web)
    print(web.server_port, flush=True)
    await asyncio.to_thread(web.serve_forever)


asyncio.run(main())
