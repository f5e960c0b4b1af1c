import numpy as np
import pypdfium2 as pdfium
import pytest

from pipeline.model.printing import PrintOptions
from pipeline.render.press import Press
from pipeline.storage.cache import Cache
from pipeline.storage.workspace import Workspace


@pytest.fixture(scope="session")
def cache_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def press_of(tmp_path, cache_folder):
    def press_of(document, terms=(), cache=cache_folder, **options):
        workspace = Workspace(tmp_path, tmp_path / "build")
        return Press(document, workspace, Cache(cache), PrintOptions(**options), terms=terms)

    return press_of


@pytest.fixture(scope="session")
def pixels_of():
    def pixels_of(pdf, page=0):
        """Ten to a millimetre."""
        with pdfium.PdfDocument(pdf) as document:
            return np.array(document[page].render(scale=254 / 72).to_pil().convert("RGB"), int)

    return pixels_of
