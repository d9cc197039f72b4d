#!/bin/sh
# See helpers.h, which sets its variables.
# shellcheck disable=SC2154
take_helper() { if [ -n "$size" ]; then head -c "$size"; else cat; fi; }
[ "$(uname -m)" = "$architecture" ] || { echo 'exec format error' >&2; exit 1; }
for place in /dev/shm /tmp /var/tmp /; do
  file=$(mktemp "$place/vprov.XXXXXX" 2>/dev/null) || continue
  # A file that is open can still be run, and none is left if this script is killed. An empty one shows
  # whether this place allows programs.
  exec 3<"$file"
  chmod 700 "$file" && "$file" 2>/dev/null
  allowed=$?
  rm -f "$file"
  # shellcheck disable=SC2086 # They are plain words.
  if [ "$allowed" = 0 ] && take_helper >/proc/self/fd/3; then exec /proc/self/fd/3 $arguments; fi
  [ "$allowed" != 0 ] || exit 1
done
echo 'no program can be run from /dev/shm, /tmp, /var/tmp or /' >&2
exit 1
