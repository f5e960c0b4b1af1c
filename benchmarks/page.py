"""Seconds from saving an edit on the review page until its preview has come, with no browser's time in them.

python -m benchmarks.page DOC [merged]      in a workspace, whose corrections it changes
"""

import statistics
import sys
import time
from urllib.parse import urlsplit

from pipeline.cli.command import collect_seldom
from pipeline.report.proofs import proofs_of
from pipeline.review.server import finish, start_server
from pipeline.storage.workspace import Workspace

EDITS = 5


def seconds_per_edit(name: str, merges_cells: bool) -> float:
    server, address = start_server(Workspace.find(), 0)
    client, root, desk = server.app.test_client(), f"{urlsplit(address).path}doc/{name}/", server.app.config["DESK"]
    desk.read(name)
    job = desk.open(name)
    proofs = [proof for proof in proofs_of(job.result, job.reading) if len(proof.fields) > 1]

    def decide(item: str, **form: str) -> None:
        answer = client.post(root + "decide", data={"item": item, "seen": "", **form})
        assert answer.status_code == 200, answer.text

    for proof in proofs[::2] if merges_cells else []:
        decide(
            proof.key, action=f"right:{next(each.key for each in reversed(proof.fields) if each.key.endswith('-1'))}"
        )
    desk.read(name)
    times = []
    # The first is a warm-up, as opening the page is.
    for number in range(1 + EDITS):
        proof = proofs[number % len(proofs)]
        start = time.perf_counter()
        decide(proof.key, action="edit", **{f"field-{proof.fields[1].key}": f"{proof.fields[1].text} {number}"})
        for path in ("", "preview"):
            assert client.get(root + path, query_string={"item": proof.key}).status_code == 200
        times.append(time.perf_counter() - start)
    finish(server)
    return statistics.median(times[1:])


if __name__ == "__main__":
    collect_seldom()
    print(seconds_per_edit(sys.argv[1], sys.argv[2:] == ["merged"]))
