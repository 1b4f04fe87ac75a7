"""The server. It keeps no state, touches no file, and answers only the page that it gave out."""

import asyncio
import errno
import json
import secrets
import socket
from collections.abc import Callable
from typing import Any

import uvicorn
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.types import Receive, Scope, Send

from rosenblatt.errors import InputError
from rosenblatt.language import current, speaking, tr
from rosenblatt.play.board import Board, Setup, not_understood
from rosenblatt.play.downloads import download
from rosenblatt.play.page import live_page
from rosenblatt.play.reply import reply

HOST = "127.0.0.1"
MAX_BODY_BYTES = 200_000
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; script-src 'unsafe-inline'; img-src data:; "
    "style-src 'unsafe-inline'; connect-src 'self'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Server:
    """An ASGI application, and the socket that it listens on. Port 0 takes any free port."""

    def __init__(self, setup: Setup, state: dict[str, Any], port: int = 0) -> None:
        self.setup, self.page, self.lang = setup, live_page(setup, state), current()
        self.token = secrets.token_hex(16)
        self.socket = _listen(port)
        self.port = self.socket.getsockname()[1]
        self.address = f"http://{HOST}:{self.port}/?token={self.token}"

    def run(self, on_start: Callable[[], None]) -> None:
        """Serve until Ctrl-C, and then raise KeyboardInterrupt."""

        class Announcing(uvicorn.Server):
            async def startup(self, sockets: list[socket.socket] | None = None) -> None:
                await super().startup(sockets)
                await run_in_threadpool(on_start)  # Or the first edit would wait for the pool.

        config = uvicorn.Config(
            self, lifespan="off", ws="none", proxy_headers=False, log_config=None, log_level="error"
        )
        # The default loop on Windows prints a traceback when a browser drops its connection.
        with self.socket, asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
            runner.run(Announcing(config).serve([self.socket]))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with speaking(self.lang):  # Starlette's threads inherit it.
            try:
                response = await self._respond(Request(scope, receive))
            except InputError as error:
                response = PlainTextResponse(str(error), 400)
            except ClientDisconnect:
                return
        response.headers.update(_HEADERS)
        await response(scope, receive, send)

    async def _respond(self, request: Request) -> Response:
        if not self._is_ours(request):
            message = tr("This address is not valid. Open the one that rosenblatt play printed.")
            return PlainTextResponse(message, 403)
        if request.scope["path"] != "/" or request.method not in ("GET", "POST"):
            return PlainTextResponse(str(not_understood()), 404)
        if request.method == "GET":
            return HTMLResponse(self.page)
        body = b""
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY_BYTES:
                message = tr("That is too much for the page. Use fewer points or shorter numbers.")
                return PlainTextResponse(message, 413)
        return await run_in_threadpool(
            self._answer, _parsed(body), request.query_params.get("save")
        )

    def _is_ours(self, request: Request) -> bool:
        """Another site lacks the token. If it points its name at this machine, Host shows it."""
        port = "" if self.port == 80 else f":{self.port}"
        if request.headers.get("host") not in (HOST + port, "localhost" + port):
            return False
        token = request.query_params.get("token", "")
        return token.isascii() and secrets.compare_digest(token, self.token)

    def _answer(self, state: Any, file_name: str | None) -> Response:
        if file_name is None:
            return JSONResponse(reply(self.setup, state))
        content = download(Board.of(self.setup, state), file_name)
        return Response(content, media_type="application/octet-stream")


def _parsed(body: bytes) -> Any:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        raise not_understood() from None


def _listen(port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise InputError(tr("There is no port {port}. Choose one from 1024 to 65535.", port=port))
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            message = tr("Port {port} is in use. Choose another, or leave out --port.", port=port)
        else:
            message = tr(
                "The system does not allow port {port}. Choose another with --port.", port=port
            )
        raise InputError(message) from None
    # Or the body of a reply can wait 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
