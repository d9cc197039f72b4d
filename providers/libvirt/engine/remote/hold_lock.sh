#!/bin/sh
# hold_lock NAME: says "locked", and holds the lock until it is ended. See engine/host_lock.h.
folder=/tmp/$1-$(stat -Lc %i /proc/self/ns/net)
while :; do
  mkdir -m 755 "$folder" 2>/dev/null || [ -w /tmp ] || { echo 'cannot write to /tmp' >&2; exit 1; }
  if command exec 9<"$folder"; then
    flock 9 || exit
    # Its last holder may have removed it.
    # shellcheck disable=SC3013 # Every sh has -ef.
    if [ /dev/fd/9 -ef "$folder" ]; then break; fi
  elif [ $((failures += 1)) -gt 50 ]; then
    exit 1
  fi
done
trap 'rmdir "$folder" 2>/dev/null; exit' HUP PIPE TERM
echo locked
wait
