#!/bin/sh
# Prints UID:GID for each pair of arguments, a user and perhaps a group, or an empty line if one is not known.
# Fails in a guest that lacks what a copy that goes both ways needs.
command -v stat >/dev/null || exit
while [ $# -gt 0 ]; do
  uid=$1 gid=$2
  case $1 in *[!0-9]*) uid=$(id -u -- "$1") ;; esac
  case $2 in
    '') gid=$(id -g -- "$1" || echo 0) ;;
    *[!0-9]*) gid=$(while IFS=: read -r name _ number _; do [ "$name" != "$2" ] || echo "$number"; done </etc/group) ;;
  esac
  echo "${uid:+${gid:+$uid:$gid}}"
  shift 2
done
