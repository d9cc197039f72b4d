#!/bin/sh
# copy_volume URI POOL FROM TO HOLES: through libvirt, since only root can open the files.
uri=$1 pool=$2
volume() { action=$1 && shift && virsh --quiet --connect "$uri" "vol-$action" --pool "$pool" "$@" >/dev/null; }
if [ "$5" = dense ]; then
  volume download --vol "$3" --file /dev/fd/3 3>&1 | volume upload --vol "$4" --file /dev/stdin
  exit
fi
# A pipe cannot carry holes. The file has no name, so that none is left behind.
file=$(mktemp /var/tmp/vprov.XXXXXX) && exec 3<>"$file" && rm "$file" || exit
volume download --sparse --vol "$3" --file /dev/fd/3 && volume upload --sparse --vol "$4" --file /dev/fd/3
