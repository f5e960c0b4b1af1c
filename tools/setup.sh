#!/bin/sh
# Installs only what is missing: system packages first, then Python packages into .venv.
# With "test" or "bench", the tools for that too.
set -eu
cd "$(dirname "$0")/.."

APT_PACKAGES="python3 python3-venv tesseract-ocr tesseract-ocr-fra tesseract-ocr-eng hunspell-fr hunspell-en-gb
libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0"
BREW_PACKAGES="python tesseract tesseract-lang pango"
# The review page is tested in a real browser.
if [ "${1:-}" = test ] && ! command -v chromium chromium-browser google-chrome >/dev/null; then
    APT_PACKAGES="$APT_PACKAGES chromium"
fi
if [ "${1:-}" = bench ] && ! command -v ocrmypdf >/dev/null; then
    APT_PACKAGES="$APT_PACKAGES ocrmypdf"
fi

fail() {
    echo "error: $1" >&2
    exit 3
}

install_with_apt() {
    missing=""
    for package in $APT_PACKAGES; do
        # Ubuntu 22.04's HarfBuzz has no separate subsetting library, and WeasyPrint does without.
        case "$package $(dpkg-query -W -f '${Version}' libharfbuzz0b 2>/dev/null || true)" in
            "libharfbuzz-subset0 2."*) continue ;;
        esac
        dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q "ok installed" || missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    as_root=""
    if [ "$(id -u)" -ne 0 ]; then
        command -v sudo >/dev/null && sudo true || fail "packages are missing. As root, run: apt-get install$missing"
        as_root="sudo"
    fi
    echo "Installing:$missing" >&2
    $as_root apt-get update -qq || echo "Some package lists could not be updated; going on." >&2
    for package in $missing; do
        apt-cache show "$package" >/dev/null 2>&1 && available="${available:-} $package"
    done
    [ -n "${available:-}" ] || fail "apt cannot find:$missing. Check the network, and run make again."
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $available
}

# Code that never runs is not compiled, which saves about 30 MB.
NEVER_RUN='/(tests?|pip|rapidocr|wordfreq|zia[a-z]+|f2py|pygments/lexers|onnxruntime/(tools|transformers|quantization))/'
pip_install() {
    .venv/bin/python -m pip install --quiet --disable-pip-version-check --no-deps --no-compile "$@"
    .venv/bin/python -m compileall -qq -j 0 -x "$NEVER_RUN" .venv/lib || true
    find .venv/lib/*/site-packages/pip -name __pycache__ -prune -exec rm -r {} +
}

install_with_brew() {
    for package in $BREW_PACKAGES; do
        brew list --versions "$package" >/dev/null || brew install "$package"
    done
}

if command -v apt-get >/dev/null && command -v dpkg-query >/dev/null; then
    install_with_apt
elif command -v brew >/dev/null; then
    install_with_brew
fi

# The stamp holds the folder too, since a .venv stops working when it is moved.
stamp="$(pwd) $(cat requirements.lock pyproject.toml | cksum)"
if [ "$(cat .venv/stamp 2>/dev/null)" != "$stamp" ]; then
    python="${PYTHON:-python3}"
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 10))' 2>/dev/null ||
        fail "Python 3.10 or later is needed. Install it, or name it: make PYTHON=python3.12"
    echo "Installing Python packages into .venv (a few minutes, the first time)" >&2
    "$python" -m venv --clear .venv
    # Before Python 3.12, a new environment has it.
    .venv/bin/python -m pip uninstall --quiet --yes setuptools 2>/dev/null
    pip_install -r requirements.lock
    pip_install -e .
    .venv/bin/retirage doctor >&2
    echo "$stamp" > .venv/stamp
fi
if [ $# -gt 0 ] && [ "$(cat .venv/stamp-dev 2>/dev/null)" != "$(cksum < requirements-dev.lock)" ]; then
    pip_install -r requirements-dev.lock
    cksum < requirements-dev.lock > .venv/stamp-dev
fi
# pip leaves an editable install uncompiled, and Python may be told to write no bytecode itself.
.venv/bin/python -m compileall -qq pipeline || true
