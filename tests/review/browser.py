"""What the browser tests do again and again."""

import base64
from contextlib import contextmanager

from playwright.sync_api import expect

#: The mean level of what a <video> is showing.
BRIGHTNESS = """async (video) => {
  while (video.seeking || video.readyState < 2) await new Promise(requestAnimationFrame);
  const pen = new OffscreenCanvas(8, 8).getContext("2d");
  pen.drawImage(video, 0, 0, 8, 8);
  return pen.getImageData(0, 0, 8, 8).data.filter((_, at) => at % 4 === 1).reduce((a, b) => a + b) / 64;
}"""
_DRAGGED = """(files) => {
  const transfer = new DataTransfer();
  for (const [name, data] of files) {
    transfer.items.add(new File([Uint8Array.from(atob(data), (byte) => byte.charCodeAt(0))], name));
  }
  return transfer;
}"""


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def confirm(page, *words):
    expect(page.locator("#confirm")).to_have_attribute("data-ready", "true")
    for phrase in words:
        expect(page.locator("#decision")).to_contain_text(phrase)
    press(page, "Enter")
    expect(page.locator("#decision")).to_be_hidden()


def drop(page, selector, *files):
    contents = [[file.name, base64.b64encode(file.read_bytes()).decode()] for file in files]
    page.dispatch_event(selector, "drop", {"dataTransfer": page.evaluate_handle(_DRAGGED, contents)})


def refresh(page):
    """What the page does by itself every few seconds."""
    page.evaluate("import('/static/live.js').then((live) => live.refresh())")


@contextmanager
def held_back(page, pattern):
    """Requests that match reach the server only when the block ends, and at least one must have been made."""
    routes, holding = [], [True]
    page.route(pattern, lambda route: routes.append(route) if holding else route.continue_())
    yield
    while not routes:
        page.wait_for_timeout(20)
    holding.clear()
    for route in routes:
        route.continue_()
