import threading

import pytest

from pipeline.review.server import finish, start_server
from pipeline.storage.workspace import Workspace


@pytest.fixture
def server(tmp_path):
    server, address = start_server(Workspace(tmp_path, tmp_path / "build"), 0)
    server.address = address
    threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
    yield server
    server.shutdown()
    finish(server)
