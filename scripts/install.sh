#!/bin/sh
# Installs the system programs, the Python in .python-version and the locked dependencies (.venv).
# With --tests it also installs the programs that only the tests use.
# A second run changes nothing. PYTHON names the interpreter that installs uv, if uv is missing.
set -eu
cd "$(dirname "$0")/.."
root=$PWD
languages="eng deu fra spa por ita nld pol"

has_program() { command -v "$1" >/dev/null; }

# Arguments: the package names for apt-get, dnf, pacman and brew, one quoted list each.
# shellcheck disable=SC2086
install_system_packages() {
    sudo=$([ "$(id -u)" = 0 ] || echo sudo)
    if has_program apt-get; then
        $sudo apt-get update -qq && $sudo apt-get install -y --no-install-recommends $1
    elif has_program dnf; then $sudo dnf install -y $2
    elif has_program pacman; then $sudo pacman -S --noconfirm --needed $3
    elif has_program brew; then brew install $4
    else false
    fi || echo "==> Could not install: $1. 'evenhand doctor' lists what that affects."
}

# shellcheck disable=SC2086
prefix_languages() { printf "$1%s " $languages; }

for language in $languages; do
    tesseract --list-langs 2>/dev/null | grep -qx "$language" && continue
    install_system_packages "tesseract-ocr $(prefix_languages tesseract-ocr-)" \
        "tesseract tesseract-osd $(prefix_languages tesseract-langpack-)" \
        "tesseract $(prefix_languages tesseract-data-)" "tesseract tesseract-lang"
    break
done
if [ "${1:-}" = --tests ]; then
    for program in chromium curl jq; do
        has_program $program || has_program $program-browser ||
            install_system_packages $program $program $program $program
    done
    # The backup tests run a Postgres with TLS. Debian keeps its server programs off the PATH.
    has_program initdb || ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 ||
        install_system_packages postgresql postgresql-server postgresql postgresql
    has_program openssl || install_system_packages openssl openssl openssl openssl
fi

checksum=$(echo "$root" | cat - .python-version pyproject.toml requirements.lock | cksum)
[ "$(cat .venv/installed.cksum 2>/dev/null)" != "$checksum" ] || exit 0

PATH=$PATH:$root/.tools/uv/bin
if ! has_program uv; then
    echo "==> Installing uv into .tools"
    # Outside the checkout, where pyenv would refuse to run without the version in .python-version.
    (cd / && "${PYTHON:-python3}" -m pip install --quiet --root-user-action=ignore \
        --target "$root/.tools/uv" uv)
fi

echo "==> Installing Python $(cat .python-version) and the locked dependencies into .venv"
# uv downloads the interpreter from GitHub. conda-forge serves networks that cannot reach it.
if ! uv venv --quiet --clear .venv; then
    has_program micromamba
    micromamba create --yes --quiet --prefix "$root/.tools/python" --channel conda-forge \
        "python=$(cat .python-version)"
    uv venv --quiet --clear --python .tools/python/bin/python .venv
fi
# PyPI's torch for Linux depends on gigabytes of CUDA libraries, which Evenhand never uses.
set -- --python .venv --requirement requirements.lock --editable .
if ! uv pip install --quiet --torch-backend cpu "$@" 2>/dev/null; then
    echo "==> torch's CPU build is unreachable; installing PyPI's build"
    uv pip install --quiet "$@"
fi
# With PYTHONDONTWRITEBYTECODE set, every start would take seconds longer without this step.
rarely_imported='/(torch|triton|transformers|sympy|networkx|mypyc?|setuptools|tests|pginstall\d*)/'
.venv/bin/python -m compileall -qq -j 0 -x "$rarely_imported" .venv/lib app || true
echo "$checksum" >.venv/installed.cksum
