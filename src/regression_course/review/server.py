"""The Jupyter server extension that serves the review page, under the server's own token."""

import asyncio
import contextlib
import gc
import json
import secrets
from pathlib import Path
from urllib.parse import unquote

import msgspec
from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import JupyterHandler
from jupyter_server.serverapp import ServerApp
from jupyter_server.utils import url_path_join
from tornado import web
from tornado.iostream import StreamClosedError

from ..model.course import Course
from ..model.errors import CourseError
from ..store.judgements import formgrader
from ..views.markup import TEMPLATES
from .desk import Desk, Reply, SaveRefused
from .presence import Presence
from .requests import REQUESTS, FormgraderSave

_READING = ("overview", "student", "history")
_PRESENCE = Presence()
# More than the objects of a large class. Looking for cycles among them doubles the time to open.
OBJECTS_BETWEEN_COLLECTIONS = 1_000_000


class _DeskHandler(JupyterHandler):
    auth_resource = "contents"

    def get_login_url(self) -> str:
        raise web.HTTPError(403, "Open the address that `regcourse review` printed, with its token.")

    async def send(self, content: str | bytes | Reply) -> None:
        with contextlib.suppress(StreamClosedError):  # The page was reloaded or closed meanwhile.
            await self.finish(content)

    def course(self) -> Course:
        return Course.open(Path(self.settings["server_root_dir"]).expanduser())

    def desk(self, assignment: str) -> Desk:
        return Desk(self.course(), assignment, bool(self.settings["config"].Review.get("unconfined")))


class PictureHandler(_DeskHandler):
    @web.authenticated
    @authorized
    async def get(self, assignment: str, student: str, name: str, kind: str) -> None:
        if not (path := self.desk(assignment).picture(student, name)):
            raise web.HTTPError(404)
        self.set_header("Content-Type", f"image/{kind}")
        self.set_header("Content-Security-Policy", "default-src 'none'; sandbox")
        await self.send(path.read_bytes())


class FormgraderHandler(_DeskHandler):
    @web.authenticated
    @authorized
    async def post(self) -> None:
        try:
            request = msgspec.json.decode(self.request.body, type=FormgraderSave)
            reply = await asyncio.to_thread(formgrader.save, self.course(), **msgspec.structs.asdict(request))
        except msgspec.DecodeError as error:
            raise web.HTTPError(400, "Malformed request.") from error
        except CourseError as error:
            self.set_status(409)
            reply = {"error": str(error)}
        await self.send(reply)


class ReviewHandler(_DeskHandler):
    async def _reply(self, assignment: str, action: str, sent: object) -> None:
        try:
            request = msgspec.convert(sent, REQUESTS[action], strict=False)
        except (KeyError, msgspec.ValidationError) as error:
            raise web.HTTPError(400, "Malformed request.") from error
        arguments, reply = msgspec.structs.asdict(request), dict[str, object]()
        try:
            if action == "news":
                reply["colleagues"] = _PRESENCE.report(
                    assignment, arguments.pop("page"), arguments.pop("answers")
                )
            reply |= await asyncio.to_thread(getattr(self.desk(assignment), action), **arguments)
        except CourseError as error:
            self.set_status(409)
            reply = {"error": str(error), "now": error.now if isinstance(error, SaveRefused) else None}
        await self.send(reply)

    @web.authenticated
    @authorized
    async def get(self, assignment: str, action: str | None) -> None:
        self.set_header("Cache-Control", "no-store")
        if action:
            if action not in _READING:
                raise web.HTTPError(405)
            names = self.request.query_arguments.keys() & {"opening", "student", "last"}
            await self._reply(assignment, action, {name: self.get_query_argument(name) for name in names})
            return
        nonce = secrets.token_hex(16)
        policy = (
            f"default-src 'self'; script-src 'nonce-{nonce}'; style-src 'unsafe-inline'; img-src 'self' data:"
        )
        self.set_header("Content-Security-Policy", f"{policy}; frame-ancestors 'self'")
        page = TEMPLATES.get_template("review/page.html")
        await self.send(
            page.render(
                assignment=assignment, nonce=nonce, xsrf=self.xsrf_token.decode(), base_url=self.base_url
            )
        )

    @web.authenticated
    @authorized
    async def post(self, assignment: str, action: str | None) -> None:
        try:
            arguments = json.loads(self.request.body)
        except ValueError as error:
            raise web.HTTPError(400, "Malformed request.") from error
        await self._reply(assignment, str(action), arguments)


def _prepare(server: ServerApp) -> None:
    """Read and typeset the class while the server starts, if it starts on the review page."""
    _, is_ours, assignment = str(server.config.LabApp.get("default_url", "")).partition("/review/")
    if is_ours:
        TEMPLATES.get_template("review/page.html")
        with contextlib.suppress(CourseError):  # The page will say it.
            Desk(Course.open(Path(server.root_dir)), unquote(assignment)).overview(opening="")


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: ServerApp) -> None:
    page = url_path_join(server.base_url, "review/([^/]+)")
    routes = [
        (page + f"(?:/({'|'.join(REQUESTS)}))?", ReviewHandler),
        (page + r"/picture/([^/]+)/([0-9a-f]+\.(png|jpeg|gif|webp))", PictureHandler),
        (url_path_join(server.base_url, "review-formgrader"), FormgraderHandler),
    ]
    server.web_app.add_handlers(".*$", routes)  # type: ignore[no-untyped-call]
    formgrader.keep_history()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    _prepare(server)
