"""Serves the timeline's scripts, which the browser imports as modules."""

from pathlib import Path

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from laughviz.audio.cache import digest

WEB = Path(__file__).parent / "timeline" / "web"

_SCRIPTS = {path.name: path.read_bytes() for path in sorted(WEB.glob("*.js"))}
# The address changes with the scripts, so a browser may keep them for good.
_FOLDER = f"_scripts/{digest(_SCRIPTS)}"
_HEADERS = {"Cache-Control": "max-age=31536000, immutable"}

# Streamlit runs a component's own script from a blob, which has no address to import relative to.
LOADER = f"""
const address = new URL("{_FOLDER}/timeline.js", document.baseURI);
export default (await import(address)).default;
"""


def _answer(request: Request) -> Response:
    if script := _SCRIPTS.get(request.path_params["name"]):
        return Response(script, media_type="text/javascript", headers=_HEADERS)
    return Response(status_code=404)


# The second form serves an app that runs under a base path.
routes = [Route(f"{base}/{_FOLDER}/{{name}}", _answer) for base in ("", "/{base:path}")]
