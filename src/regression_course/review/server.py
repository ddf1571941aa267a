"""The Jupyter server extension that serves the review page, under the server's own token."""

import asyncio
import contextlib
import functools
import gc
import json
import re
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

from regression_language import ORIGINAL, languages, staff

from ..model.course import Course
from ..model.errors import CourseError
from ..store.judgements import formgrader
from ..views import markup
from ..views.markup import TEMPLATES
from ..views.script_messages import script_messages
from .desk import Desk, Reply, SaveRefused
from .presence import Presence
from .requests import REQUESTS, FormgraderSave

_READING = ("opening", "overview", "student", "history")
_SCRIPTS = ("common", "drafts", "edits", "answers", "screens", "cases", "students", "start")
_PRESENCE = Presence()


def _page(course: Course, **values: str) -> str:
    folder = Path(markup.__file__).with_name("templates") / "review"
    return TEMPLATES.get_template("review/page.html").render(
        _=staff.gettext,
        language=staff.language,
        students_language=course.language.students,
        scripts=_SCRIPTS,
        messages=script_messages(staff.language, *(folder / f"{name}.js" for name in _SCRIPTS)),
        **values,
    )


class _DeskHandler(JupyterHandler):
    auth_resource = "contents"

    def get_login_url(self) -> str:
        raise web.HTTPError(403, "Open the address that `regcourse review` printed, with its token.")

    async def send(self, content: str | bytes | Reply) -> None:
        with contextlib.suppress(StreamClosedError):  # The page was reloaded or closed meanwhile.
            await self.finish(content)

    @functools.cached_property
    def course(self) -> Course:
        return Course.open(Path(self.settings["server_root_dir"]).expanduser())

    def desk(self, assignment: str) -> Desk:
        return Desk(self.course, assignment, bool(self.settings["config"].Review.get("unconfined")))

    def speaking(self) -> contextlib.AbstractContextManager[None]:
        """The course's language for its staff, or else the first of the browser's that we have."""
        accepted = re.findall(r"(?:^|,)\s*([a-zA-Z]+)", self.request.headers.get("Accept-Language", ""))
        known = (code for code in map(str.lower, accepted) if code in languages())
        return staff.speaking(self.course.language.staff or next(known, ORIGINAL))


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
            reply = await asyncio.to_thread(formgrader.save, self.course, **msgspec.structs.asdict(request))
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
            with self.speaking():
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
            names = self.request.query_arguments.keys() & {"question", "student", "last"}
            await self._reply(assignment, action, {name: self.get_query_argument(name) for name in names})
            return
        nonce = secrets.token_hex(16)
        policy = (
            f"default-src 'self'; script-src 'nonce-{nonce}'; style-src 'unsafe-inline'; img-src 'self' data:"
        )
        self.set_header("Content-Security-Policy", f"{policy}; frame-ancestors 'self'")
        try:
            with self.speaking():
                xsrf = self.xsrf_token.decode()
                page = _page(
                    self.course, assignment=assignment, nonce=nonce, xsrf=xsrf, base_url=self.base_url
                )
        except CourseError as error:
            raise web.HTTPError(409, "%s", error) from error
        await self.send(page)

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
        with contextlib.suppress(CourseError):  # The page will say it.
            course = Course.open(Path(server.root_dir))
            _page(course, assignment="", nonce="", xsrf="", base_url="")
            Desk(course, unquote(assignment)).opening()
        gc.collect()  # The libraries just loaded have made one due, which would hold up an early save.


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
    _prepare(server)
