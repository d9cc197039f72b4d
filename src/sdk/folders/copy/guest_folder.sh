#!/bin/sh
# Works on the guest's copy of a folder, as root. $folder is its path, and $owner is UID:GID.
# It follows names.sh.
# shellcheck disable=SC2154
export LC_ALL=C TZ=UTC0

# The file $folder.mark says which state of the copy the host last saw. It never outlives the files.
enter() {
  if [ ! -d "$folder" ]; then
    rm -f "$folder.mark" && mkdir -p "$folder" || exit
  fi
  cd -P "$folder" || exit
}

# Unless the files are on the disk first, a power cut would later pass for the guest's own edits.
set_mark() {
  # A full disk must not empty the old mark, or the copy would pass for one that has gone back.
  echo "$1" >"$folder.next" || exit
  sync -f . 2>/dev/null || sync
  mv -f "$folder.next" "$folder.mark" || exit
  sync "${folder%/*}" 2>/dev/null || sync
}

# A mount of a single file shows one inode for ever, so a file that has been written anew goes back into that.
# The link $folder.inode keeps it. If it cannot be written, as while it is executed, the next mount gets the new one.
keep_inode() {
  kept=$folder.inode
  [ "$(stat -c %i "$1")" != "$(stat -c %i "$kept")" ] || return
  if [ -f "$kept" ] && cat "$1" >"$kept" && chown "$(stat -c %u:%g "$1")" "$kept" &&
    chmod "$(stat -c %a "$1")" "$kept" && touch -r "$1" "$kept"; then
    ln -f "$kept" "$1"
  else
    ln -f "$1" "$kept"
  fi
} 2>/dev/null

record='//%f %s %Y %Z %z %n'

# What root has made must be open to the user, as it is in a mounted folder.
# shellcheck disable=SC3067 # Each shell has -O.
open_to_owner() {
  place=0 roots=
  for name; do
    place=$((place + 1))
    [ ! -O "$name" ] || [ -L "$name" ] || roots="$roots \"\${$place}\""
  done
  [ -z "$roots" ] || eval "chown -h \"\$owner\" $roots"
} 2>/dev/null

describe() {
  [ "${owner%:*}" = 0 ] || open_to_owner "$@"
  stat -c "$record" "$@"
}

# Three lines, and then records that start with two slashes, which no name can hold.
list() {
  mark=
  [ ! -f "$folder.mark" ] || read -r mark <"$folder.mark"
  echo "$mark"
  date +%s
  command -v tar || echo
  # What is mounted inside is not part of the folder.
  set --
  while read -r _ point _; do
    case $point in "$PWD"/*) ;; *) continue ;; esac
    # shellcheck disable=SC2086,SC2141 # Each backslash gets the 0 that %b wants.
    point=$(set -f && IFS=\\ && printf '%s\\0' ${point#"$PWD"})
    point=.$(printf %b "${point%??}")
    printf '//mounted %s\n' "$point"
    set -- "$@" -path "$point" -prune -o
    pruned=$pruned//$point//
  done </proc/mounts
  # find is several times faster than a shell, but would report a missing stat as a file that has gone.
  if command -v find >/dev/null && command -v stat >/dev/null; then
    [ "${owner%:*}" = 0 ] || find . "$@" -user 0 -exec chown -h "$owner" {} + 2>/dev/null
    find . -mindepth 1 "$@" -exec stat -c "$record" {} +
  else
    for_tree describe .
  fi
  echo "//end $?"
}
