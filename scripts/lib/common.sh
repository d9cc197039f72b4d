# shellcheck shell=bash
# What the scripts share. Sourcing it also makes any failure end the script.
set -euo pipefail
shopt -s inherit_errexit

ROOT=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/../..")
PATH=$PATH:/usr/sbin:/sbin

say() { printf '==> %s\n' "$*" >&2; }

die() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
  exit 1
}

# Starts this script again through sudo, unless it is root's already. Pass it "$@".
become_root() {
  ((EUID != 0)) || return 0
  command -v sudo >/dev/null || die "this needs root, and sudo is missing. Run it as root."
  exec sudo --preserve-env env "PATH=$PATH" "$0" "$@"
}

# packages GROUP...: the entries of those groups in scripts/packages, one a line.
packages() {
  awk -v groups=" $* " 'NF && index(groups, " " $1 " ") { for (i = 2; i <= NF; i++) print $i }' \
    "$ROOT/scripts/packages" | LC_ALL=C sort -u
}

# need GROUP...: installs whatever is missing of those groups.
need() {
  command -v dpkg-query >/dev/null ||
    die "this needs Debian 12. Elsewhere, see scripts/packages and use CMake."
  local installed entry missing=()
  installed=$(dpkg-query --show --showformat '${db:Status-Status} ${Package}\n')
  for entry in $(packages "$@"); do
    grep -qxE "installed (${entry//+/\\+})" <<<"$installed" || missing+=("${entry%%|*}")
  done
  ((${#missing[@]} == 0)) || "$ROOT/scripts/lib/install" "${missing[@]}"
}

# One unreachable source fails the update. If a package depended on it, installing will say so.
update_package_lists() { apt-get update -qq || true; }

# build [CMAKE_OPTION...]
build() {
  local extra
  read -ra extra <<<"${VPROV_CMAKE_ARGS:-}"
  say "Building build/vprov"
  CMAKE_GENERATOR=Ninja cmake -S "$ROOT" -B "$ROOT/build" --log-level=WARNING "$@" "${extra[@]}" &&
    cmake --build "$ROOT/build" --parallel "$(nproc)"
}
