"""Takes the page's main path in the system's Firefox, which Playwright cannot drive.

.venv/bin/pip install marionette_driver && .venv/bin/python -m tools.try_firefox
"""

import shutil
import tempfile
import threading
import time
from pathlib import Path

import pypdfium2 as pdfium
from marionette_driver import By, Wait
from marionette_driver.errors import MarionetteException
from marionette_driver.marionette import Marionette

from pipeline.review.server import finish, start_server
from pipeline.storage.workspace import SHIPPED, Workspace

RULE = "Montez de trois étages."


def main_path(firefox: Marionette, address: str, downloads: Path) -> str:
    """Drops the sample, enters an erratum, and gives the text of the changed cards' PDF."""

    def found(selector: str):
        wait = Wait(firefox, 90, ignored_exceptions=MarionetteException)
        return wait.until(lambda _: firefox.find_element(By.CSS_SELECTOR, selector))

    firefox.navigate(address)
    found("input[type=file]").send_keys(str(SHIPPED / "raw/exemple-cartes.pdf"))
    found(".result img")
    box = found(".editor label:last-of-type textarea")
    box.clear()
    box.send_keys(RULE)
    found("[value=erratum]").click()
    found(".saving .main").click()
    found(".undo button:enabled")
    found("header [href*=print]").click()
    found("[value=changed]").click()
    for box in firefox.find_elements(By.NAME, "force"):
        box.click()
    found("#print .main").click()
    found("#said a")
    time.sleep(2)
    with pdfium.PdfDocument((downloads / "exemple-cartes.pdf").read_bytes()) as pdf:
        return " ".join(pdf[0].get_textpage().get_text_bounded().split())


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        server, address = start_server(Workspace(folder, folder / "build"), 0)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        saving = {"browser.download.folderList": 2, "browser.download.dir": name, "pdfjs.disabled": True}
        program = shutil.which("firefox-esr") or shutil.which("firefox")
        firefox = Marionette(bin=program, headless=True, prefs=saving, gecko_log=str(folder / "firefox.log"))
        try:
            version = firefox.start_session()["browserVersion"]
            text = main_path(firefox, address, folder)
        finally:
            firefox.cleanup()
            finish(server)
    if RULE not in text:
        raise SystemExit(f"The erratum is not in the PDF: {text}")
    print(f"Firefox {version}: the erratum is printed.")


if __name__ == "__main__":
    main()
