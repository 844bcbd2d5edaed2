#!/bin/sh
# Installs the programs that the tests and the linters run, if any is missing. On Debian the
# servers, the browsers and Node come from its packages. Prometheus, geckodriver, kustomize and
# Compose go into the user's cache, where the tests look for them.
# What cannot be installed is named, and its tests skip.
set -eu

cache="${XDG_CACHE_HOME:-$HOME/.cache}/tagdrift"
tools="$cache/conda"
PATH="$PATH:$cache/bin:$tools/bin"

has() { command -v "$1" >/dev/null 2>&1; }

has_java_17() {
    has java && [ "$(java -version 2>&1 | sed -n 's/.* version "\([0-9]*\).*/\1/p')" -ge 17 ]
} 2>/dev/null

find_missing() {
    debian="" unpacked="" conda=""
    has_java_17 || debian="$debian default-jre-headless"
    has mvn || debian="$debian maven"
    has redis-server || debian="$debian redis-server"
    has chromium || debian="$debian chromium"
    has firefox-esr || has firefox || debian="$debian firefox-esr"
    has npm || debian="$debian npm"
    { has prometheus && has promtool; } || unpacked=" prometheus promtool"
    has geckodriver || conda="$conda geckodriver"
    has kustomize || conda="$conda kustomize"
    has docker-compose || docker compose version >/dev/null 2>&1 || conda="$conda docker-compose"
}

apt_get() {
    if [ "$(id -u)" = 0 ]; then sudo=""; else sudo="sudo"; fi
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get -qq "$@"
}

# Unpacked, because installing it would start a Prometheus that listens on every address.
unpack_prometheus() (
    scratch="$(mktemp -d)"
    trap 'rm -r "$scratch"' EXIT
    cd "$scratch"
    apt-get -qq download prometheus
    apt-get -qq download promtool 2>/dev/null || true # its own package since Debian 13
    for package in *.deb; do dpkg-deb -x "$package" .; done
    mkdir -p "$cache/bin" && cp usr/bin/prometheus usr/bin/promtool "$cache/bin"
)

find_missing
[ -n "$debian$unpacked$conda" ] || exit 0

if [ -n "$debian$unpacked" ] && has apt-get; then
    echo "Installing from the system's packages:$debian$unpacked"
    apt_get update
    [ -z "$debian" ] || apt_get install -y --no-install-recommends $debian
    [ -z "$unpacked" ] || unpack_prometheus
fi
if [ -n "$conda" ] && has micromamba; then
    echo "Installing from conda-forge into $tools:$conda"
    if [ -d "$tools/conda-meta" ]; then verb=install; else verb=create; fi
    micromamba "$verb" --quiet --yes --prefix "$tools" --override-channels -c conda-forge $conda
fi

find_missing
if [ -n "$debian$unpacked$conda" ]; then
    echo "Still missing:$debian$unpacked$conda" | sed 's/default-jre-headless/java-17-or-later/' >&2
    echo "Install them with your package manager; until then the tests that need them skip." >&2
    [ "${CI:-}" != true ]
fi
