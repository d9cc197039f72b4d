#!/bin/sh
# Like many an agent's installer, this exits 0 at once and leaves the registration to the background.
address=$(getent ahostsv4 "$VPROV_MACHINE" | awk 'NR == 1 { print $1 }')
setsid -f etcdctl --endpoints server:2379 put "/nodes/$VPROV_MACHINE" "$address" >/var/log/register.log 2>&1
