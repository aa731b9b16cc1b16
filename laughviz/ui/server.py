"""The web server: how it starts, whom it answers, and which of its files a visitor may open."""

import ipaddress
import signal
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.types import ASGIApp
from threadpoolctl import threadpool_limits

from laughviz.audio.uploaded_file import discard_abandoned_uploads
from laughviz.audio.uploads import discard_uploads
from laughviz.base.errors import LaughvizError
from laughviz.project.workspace import Workspace
from laughviz.ui import media_routes, script_routes

LOCAL_HOSTS = ("localhost", "127.0.0.1")

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries the app inside the package; a checkout has it at the top level.
APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent


@dataclass
class Launch:
    """What the command line chose. Every visitor starts from this workspace."""

    workspace: Workspace | None = None
    folder: Path | None = None  # the only one whose files may be opened by path


launch = Launch()


def _known_hosts_only(app: ASGIApp) -> ASGIApp:
    """Streamlit checks the Host of its socket alone; pages, uploads and media need it too."""
    hosts = st.get_option("server.allowedHosts") or LOCAL_HOSTS
    return TrustedHostMiddleware(app, allowed_hosts=hosts, www_redirect=False)


routes = [*media_routes.routes, *script_routes.routes]
middleware = [Middleware(_known_hosts_only)]


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    # Our matrix products are small: more threads only spin, and slow the browser beside us.
    threadpool_limits(1, "blas")
    discard_abandoned_uploads()
    with suppress(AttributeError, ValueError):  # on Windows, or embedded in another thread
        for number in signal.SIGHUP, signal.SIGQUIT:
            if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                signal.signal(number, _stop)
    yield
    discard_uploads()


def _stop(*_: object) -> None:
    """Stop in good order on the signals that the web server leaves alone."""
    discard_uploads()
    signal.raise_signal(signal.SIGTERM)


def serve(*, address: str, port: int | None, hosts: tuple[str, ...], browser: bool) -> None:
    """Run the app in this process, until it is stopped."""
    from streamlit.web.cli import main

    options = [f"--server.address={address}"]
    options += [f"--server.allowedHosts={host}" for host in (*LOCAL_HOSTS, *hosts)]
    options += [] if port is None else [f"--server.port={port}"]
    options += [] if browser else ["--server.headless=true"]
    main(["run", str(APP_FOLDER / "app.py"), *options], prog_name="streamlit")


def is_loopback(address: str | None) -> bool:
    try:
        return address == "localhost" or ipaddress.ip_address(address or "").is_loopback
    except ValueError:
        return False


def _only_this_machine() -> bool:
    # Another allowed host means that a proxy brings visitors from elsewhere.
    hosts = st.get_option("server.allowedHosts")
    return is_loopback(st.get_option("server.address")) and all(map(is_loopback, hosts))


def paths_allowed() -> bool:
    """Whether to offer "open by path" at all."""
    return launch.folder is not None or _only_this_machine()


def allowed_path(text: str) -> Path:
    """The file or folder that a visitor typed, if they may open it."""
    if not paths_allowed():
        raise LaughvizError(
            "This server is open to other machines, so it opens no files by path. Upload them, or "
            "start it with --allow-folder."
        )
    typed = text.strip().strip("\"'")
    try:
        path = (launch.folder / typed if launch.folder else Path(typed).expanduser()).resolve()
        if launch.folder and not path.is_relative_to(launch.folder.resolve()):
            raise LaughvizError("Only files under the folder named at launch can be opened.")
        if typed and path.exists():
            return path
    except (OSError, RuntimeError, ValueError):
        pass  # too long a name, an unknown user's home, a null byte
    raise LaughvizError(f"There is no file or folder {typed!r}.")
