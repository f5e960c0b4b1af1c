#!/bin/sh
# Installs the wheel and its declared dependencies outside the checkout, and uses all that it ships.
set -eu
checkout="$(cd "$(dirname "$0")/.." && pwd)"
trial="$(mktemp -d)"
trap 'rm -rf "$trial"' EXIT
cd "$trial"

"$checkout/.venv/bin/python" -m venv env
env/bin/python -m pip wheel --quiet --disable-pip-version-check --no-deps "$checkout"
env/bin/python -m pip install --quiet --disable-pip-version-check --no-compile -c "$checkout/requirements-dev.lock" retirage-*.whl
PATH="$trial/env/bin:$PATH"

retirage init demo
cd demo
retirage build --strict
retirage event event.toml
for theme in $(retirage theme list); do
    retirage print exemple-cartes --only 1 --layout duplex --theme "$theme" --back theme
done
retirage export exemple-cartes --to docx
echo "Un Jet de VOL." | retirage fix --game infinity
python -c "
from pipeline.review.server import start_server
from pipeline.storage.workspace import Workspace
server, address = start_server(Workspace.find(), 0)
for page in ('', 'static/review.js', 'doc/exemple-cartes/', 'events/+'):
    assert server.app.test_client().get(address + page).status_code == 200, page"
