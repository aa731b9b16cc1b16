"""Browsers play each form of a recording on our clock: here a click at 4.2 s, in 5 s."""

import json
from pathlib import Path

import pytest
import soundfile
from playwright.sync_api import expect

from tests.audio.media import click, write_media
from tests.browser.firefox import firefox_tab
from tests.browser.support import serve
from tests.support import clip

LISTEN = Path(__file__).with_name("listen.js").read_text("utf-8")
WHOLE, FROM_3 = click(4.2, 5), click(1.2, 2)
FILES = {
    "plain.webm": {"samples": WHOLE},
    "late.mp4": {"samples": FROM_3, "delay": 3, "picture": (3, 5)},
    "late.webm": {"samples": FROM_3, "delay": 3, "picture": (3, 5)},
    "late-sound.mp4": {"samples": FROM_3, "delay": 3},
    "late-picture.mp4": {"samples": WHOLE, "picture": (3, 5)},
    "live.webm": {"samples": WHOLE, "options": {"live": "1"}},
}
ON_TIME = {"click": pytest.approx(4.2, abs=0.4), "pictureAhead": pytest.approx(0, abs=0.4)}
SOUND_ALONE = ON_TIME | {"pictureAhead": None}


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    folder = tmp_path_factory.mktemp("formats")
    for name, how in FILES.items():
        write_media(folder / name, **how)
    soundfile.write(folder / "rf64.wav", WHOLE.T, 48_000, format="RF64")
    clips = [clip(path.name, A=[(1, 2)], B=[]) for path in folder.iterdir()]
    (folder / "corpus.json").write_text(json.dumps({"clips": clips}))
    with serve(folder / "corpus.json") as url:
        yield url


def test_firefox_seeks_and_plays_on_our_clock(app):
    heard = {}
    with firefox_tab() as tab:
        for name in *list(FILES)[1:], "rf64.wav":
            tab.goto(f"{app}/clips?clip={name}")
            heard[name] = tab.evaluate(LISTEN)
    assert heard == dict.fromkeys(heard, ON_TIME) | {"rf64.wav": SOUND_ALONE}


def unplayable(page, *forms):
    for form in forms:
        page.route(f"**/_media/*/{form}", lambda route: route.fulfill(body="in an unknown codec"))


@pytest.mark.parametrize(
    ("forms", "expected"), [(["play"], ON_TIME), (["play", "encoded"], SOUND_ALONE)]
)
def test_a_player_that_fails_gets_a_copy(app, page, forms, expected):
    unplayable(page, *forms)
    page.goto(f"{app}/clips?clip=plain.webm")
    assert page.evaluate(LISTEN) == expected


def test_a_player_that_fails_on_every_form_says_so(app, page):
    unplayable(page, "play", "encoded", "sound")
    page.goto(f"{app}/clips?clip=plain.webm")
    expect(page.locator(".timeline .status")).to_have_text("This browser could not play the file.")
