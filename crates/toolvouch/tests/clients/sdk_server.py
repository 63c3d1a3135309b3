"""An MCP server on the official Python SDK, version 1 or 2, that prints its port.

With `--oauth` it is also its own OAuth provider, on the SDK's routes. `/events` lists what happened.
"""

import secrets
import socket
import sys
import time
from importlib.metadata import version

import anyio
import uvicorn
from mcp.server.auth.provider import (
    AccessToken,
    AuthorizationCode,
    AuthorizationParams,
    RefreshToken,
    construct_redirect_uri,
)
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions
from mcp.shared.auth import OAuthClientInformationFull, OAuthToken
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

if version("mcp").startswith("1."):
    from mcp.server.fastmcp import Context
    from mcp.server.fastmcp import FastMCP as Server
else:
    from mcp.server.mcpserver import Context
    from mcp.server.mcpserver import MCPServer as Server

Client = OAuthClientInformationFull
# Short enough that each run refreshes.
TOKEN_SECONDS = 10
events: list[str] = []


class Provider:
    """The storage that the SDK leaves to its user. It consents at once, and rotates refresh tokens."""

    def __init__(self) -> None:
        self.clients: dict[str, Client] = {}
        self.codes: dict[str, AuthorizationCode] = {}
        self.access_tokens: dict[str, AccessToken] = {}
        self.refresh_tokens: dict[str, RefreshToken] = {}

    async def get_client(self, client_id: str) -> Client | None:
        return self.clients.get(client_id)

    async def register_client(self, client_info: Client) -> None:
        events.append("registered")
        self.clients[client_info.client_id] = client_info

    async def authorize(self, client: Client, params: AuthorizationParams) -> str:
        code = secrets.token_hex()
        fields = params.model_dump(exclude={"state"})
        self.codes[code] = AuthorizationCode(
            code=code, client_id=client.client_id, expires_at=time.time() + 300, **fields
        )
        return construct_redirect_uri(str(params.redirect_uri), code=code, state=params.state)

    async def load_authorization_code(self, _client: Client, code: str) -> AuthorizationCode | None:
        return self.codes.pop(code, None)

    async def exchange_authorization_code(self, client: Client, code: AuthorizationCode) -> OAuthToken:
        events.append("code exchanged")
        return self.issue(client, code.scopes)

    async def load_refresh_token(self, _client: Client, token: str) -> RefreshToken | None:
        return self.refresh_tokens.pop(token, None)

    async def exchange_refresh_token(self, client: Client, _old: RefreshToken, scopes: list[str]) -> OAuthToken:
        events.append("refreshed")
        return self.issue(client, scopes)

    async def load_access_token(self, token: str) -> AccessToken | None:
        return self.access_tokens.get(token)

    def issue(self, client: Client, scopes: list[str]) -> OAuthToken:
        access = AccessToken(token=secrets.token_hex(), client_id=client.client_id, scopes=scopes)
        refresh = RefreshToken(token=secrets.token_hex(), client_id=client.client_id, scopes=scopes)
        self.access_tokens[access.token] = access
        self.refresh_tokens[refresh.token] = refresh
        return OAuthToken(access_token=access.token, refresh_token=refresh.token, expires_in=TOKEN_SECONDS)


listener = socket.create_server(("127.0.0.1", 0))
port = listener.getsockname()[1]
provider = Provider()
auth = AuthSettings(
    issuer_url=f"http://127.0.0.1:{port}",
    resource_server_url=f"http://127.0.0.1:{port}/mcp",
    required_scopes=["orders.read"],
    client_registration_options=ClientRegistrationOptions(enabled=True, valid_scopes=["orders.read"]),
)
server = Server("shop", **({"auth": auth, "auth_server_provider": provider} if "--oauth" in sys.argv else {}))


@server.tool(annotations={"readOnlyHint": True})
async def first_root(ctx: Context) -> str:
    """Name the client's first root."""
    return str((await ctx.session.list_roots()).roots[0].uri)


@server.tool()
async def greet() -> str:
    """Say hello."""
    return "Hello"


@server.tool()
async def work() -> str:
    """Run until it is cancelled."""
    events.append("started")
    try:
        await anyio.sleep_forever()
    finally:
        events.append("stopped")
    return "never"


@server.custom_route("/events", methods=["GET"])
async def list_events(_request: Request) -> JSONResponse:
    return JSONResponse(events)


@server.custom_route("/forget-clients", methods=["POST"])
async def forget_clients(_request: Request) -> JSONResponse:
    provider.clients.clear()
    return JSONResponse({})


mcp_app = server.streamable_http_app()


async def app(scope: Scope, receive: Receive, send: Send) -> None:
    if scope.get("method") == "DELETE":
        events.append("session ended")
    await mcp_app(scope, receive, send)


print(port, flush=True)
uvicorn.Server(uvicorn.Config(app, log_level="critical")).run([listener])
