#!/bin/sh
# Runs as root: rsync_prepare.sh FOLDER USER OWNER GROUP CHOWN RSYNC HOST_IDENTITY
# Makes FOLDER, and prints the user's home, the folder's absolute path and its owner:group, a line each.
# Then, for each mount around the folder or inside it that the copy must spare, a line:
#   around         the folder lies in a file system that the host or a server shares
#   exclude PATH   such a file system is mounted inside it
#   protect PATH   another one is
set -eu
folder=$1 user=$2 owner=$3 group=$4

home=$(awk -F: -v user="$user" '$1 == user { print $6 }' /etc/passwd)
home=${home:-$PWD}
case $folder in
  /*) ;;
  \~ | \~/*) folder=$home${folder#?} ;;
  *) folder=$home/$folder ;;
esac
[ "$(stat -c %i:%Z "$folder/." 2>/dev/null)" != "$7" ] || exit 91
[ -z "$6" ] || command -v "$6" >/dev/null || exit 90
[ -n "$group" ] || group=$(id -gn "$user" 2>/dev/null) || group=$(id -g "$user")

[ -d "$folder" ] || mkdir -p "$folder"
printf '%s\n' "$home" "$folder" "$owner:$group"

# is_shared POINT ROOT TYPE. In a container, so is all that has been bound in, except the engine's volumes.
is_shared() {
  case $3 in 9p | virtiofs | nfs* | cifs | smb* | fuse.sshfs) return 0 ;; esac
  # What is deleted in a two-way copy is deleted on the host too.
  case $2 in */.vprov/* | */vprov/folders/*) return 0 ;; esac
  [ -e /.dockerenv ] || [ -e /run/.containerenv ] || return 1
  case $1:$2:$3 in /:* | *:*/volumes/*/_data:* | *:/:tmpfs) return 1 ;; esac
}

real=$(cd "$folder" && pwd -P)
real=${real%/} around='' longest=0
while read -r _ _ _ root point type; do
  case $point in *\\*) point=$(printf %b "$(printf %s "$point" | sed 's/\\/&0/g')") ;; esac
  type=${type#* - } rule=protect
  if is_shared "$point" "$root" "${type%% *}"; then rule=exclude; fi
  case $real/ in "${point%/}"/*) [ ${#point} -lt "$longest" ] || around=$rule longest=${#point} ;; esac
  case $point in "$real"/?*) printf '%s %s\n' $rule "${point#"$real"/}" ;; esac
done </proc/self/mountinfo
if [ "$around" = exclude ]; then echo around; elif [ "$5" != false ]; then chown "$owner:$group" "$folder/."; fi
