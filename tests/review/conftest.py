import base64
import random
import shutil
import threading
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.sheets import rasterised, worn
from pipeline.render.html.fonts import font_faces
from pipeline.review.server import finish, start_server
from pipeline.storage.workspace import Workspace

CSS = f"""{font_faces(["Fira Sans"])} @page {{ size: 210mm 110mm; margin: 10mm }}
body {{ margin: 0; font: 10pt "Fira Sans" }}
div {{ float: left; width: 62mm; height: 87mm; border: .4mm solid }} h1, p {{ margin: 4mm }} h1 {{ font-size: 13pt }}"""
DROP = """(files) => {
    const dataTransfer = new DataTransfer();
    for (const [name, content] of files) {
        const type = name.endsWith(".png") ? "image/png" : "";
        dataTransfer.items.add(new File([Uint8Array.from(atob(content), (c) => c.charCodeAt(0))], name, { type }));
    }
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""
expect.set_options(timeout=60_000)


@pytest.fixture
def server(tmp_path):
    server, address = start_server(Workspace(tmp_path, tmp_path / "build"), 0)
    server.address = address
    threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
    yield server
    server.shutdown()
    finish(server)


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not program and not shutil.which("apt-get"):
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


class Tab:
    """A browser's page, and the things that a user does in it."""

    def __init__(self, page, address):
        self.page, self.address = page, address

    def __getattr__(self, name):
        return getattr(self.page, name)

    def visit(self, path=""):
        self.page.goto(self.address + path)
        return self

    def button(self, name):
        return self.page.get_by_role("button", name=name).first

    def press(self, name, role="button"):
        """Waits for the page that follows."""
        with self.page.expect_navigation():
            self.page.get_by_role(role, name=name).first.click()

    def follow(self, name):
        self.press(name, "link")

    def download(self, name):
        with self.page.expect_download() as download:
            self.button(name).click()
        return SimpleNamespace(name=download.value.suggested_filename, content=download.value.path().read_bytes())

    def drop(self, files):
        encoded = [
            (name, base64.b64encode(c.encode() if isinstance(c, str) else c).decode()) for name, c in files.items()
        ]
        self.page.evaluate(DROP, encoded)

    def drag(self, start, end):
        """In percent of the picture that is drawn on."""
        self.page.locator(".drawing img").evaluate("(img) => img.decode()")
        box = self.page.locator(".drawing").bounding_box()
        for (x, y), act in ((start, self.page.mouse.down), (end, self.page.mouse.up)):
            self.page.mouse.move(box["x"] + box["width"] * x / 100, box["y"] + box["height"] * y / 100, steps=3)
            act()


@pytest.fixture
def new_tab(browser, server):
    faults, pages = [], []

    def new_tab(locale="fr-FR", width=1280):
        pages.append(page := browser.new_page(locale=locale, viewport={"width": width, "height": 720}))
        page.set_default_timeout(60_000)
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: dialog.accept())
        page.on("response", lambda r: r.status < 500 or faults.append(r.url))
        page.on("request", lambda r: r.url.startswith(("http://127.0.0.1", "blob:", "file:")) or faults.append(r.url))
        return Tab(page, server.address)

    yield new_tab
    for page in pages:
        page.close()
    assert not faults


@pytest.fixture
def opened(new_tab, write):
    def opened(name, content, corrections=None, **how):
        """A tab on a document that is in raw/ already."""
        stem = write(f"raw/{name}", content).stem
        if corrections:
            write(f"corrections/{stem}.toml", corrections)
        tab = new_tab(**how).visit(f"?open={stem}")
        tab.wait_for_url("**/doc/**")
        return tab

    return opened


@pytest.fixture
def scan_of(tmp_path_factory):
    def scan_of(cards):
        """A JPEG of up to three cards, by title."""
        html = "".join(f"<div><h1>{title}</h1><p>{text}</p></div>" for title, text in cards.items())
        path = tmp_path_factory.mktemp("scan") / "scan.jpg"
        worn(rasterised(html, CSS), "scan", random.Random(1)).save(path)
        return path.read_bytes()

    return scan_of
