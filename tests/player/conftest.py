import pytest
from playwright.sync_api import sync_playwright

from tests.player.driving import CHROMIUM, OFFLINE, Game, write_song


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("there is no chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        yield browser
        browser.close()


@pytest.fixture
def open_game(browser):
    """Open a URL. A test's pages share one profile, and none of them may throw."""
    contexts, games = [], []

    def open_game(url, *, virtual=True, **device):
        if not contexts:
            device.setdefault("viewport", {"width": 800, "height": 600})
            contexts.append(browser.new_context(**device))
        games.append(Game(contexts[0], url, virtual=virtual))
        return games[-1]

    yield open_game
    for context in contexts:
        context.close()
    assert [error for game in games for error in game.errors] == []


@pytest.fixture
def chart(tmp_path):
    return write_song(tmp_path)
