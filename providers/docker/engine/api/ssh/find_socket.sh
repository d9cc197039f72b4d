#!/bin/sh
# Runs on the engine's host, with the socket's path if the address has one. Prints the program there that can
# stand in for the socket, the socket that this program would use, and what the user may do with that.
socket=$1 client=''
for name in podman docker; do
  if command -v $name >/dev/null; then client=$name; fi
done
if [ -z "$socket" ]; then
  address=${DOCKER_HOST:-}
  [ "$client" != docker ] || address=$(docker context inspect --format '{{.Endpoints.docker.Host}}')
  case $address in unix:///*) socket=${address#unix://} ;; esac
  if [ -z "$address" ] && [ "$client" != docker ]; then
    own=${XDG_RUNTIME_DIR:-/run/user/$(id -u)} socket=/var/run/docker.sock
    for usual in /run/podman/podman.sock "$own/podman/podman.sock" "$own/docker.sock" "$socket"; do
      [ ! -w "$usual" ] || socket=$usual
    done
  fi
fi
state=missing
[ ! -e "$socket" ] || state=closed
[ ! -w "$socket" ] || state=open
printf '\nvprov-engine\t%s\t%s\t%s\n' "$client" "$socket" "$state"
