#!/bin/sh
# shellcheck disable=SC2154 # common.sh sets $block and $newline.

# use_user NAME: sets $uid, $gid and $home.
use_user() {
  while IFS=: read -r account _ uid gid _ home _; do
    [ "$account" != "$1" ] || return 0
  done </etc/passwd
  uid=${SUDO_UID:-0} gid=${SUDO_GID:-0} home=$PWD
}

# find_id FILE NAME OTHERWISE: sets $id to the number of a user or a group.
find_id() {
  id=${2:-$3}
  case $id in *[!0-9]*) id=$3 ;; *) return 0 ;; esac
  while IFS=: read -r account _ number _; do
    if [ "$account" = "$2" ]; then id=$number && return 0; fi
  done <"$1"
  return 1
}

# is_mounted SOURCE PATH. The source of a copy is a folder, and that of a device its tag.
is_mounted() {
  # shellcheck disable=SC3013 # Every shell on Linux has -ef.
  case $1 in /*) if [ "$1" -ef "$2" ]; then return 0; else return 1; fi ;; esac
  while read -r source _; do
    [ "$source" != "$1" ] || return 0
  done </proc/mounts
  return 1
}

# list_folder INDEX TYPE SOURCE PATH OPTIONS OWNER GROUP SHOWN_OWNER: adds its line to $fstab.
list_folder() {
  case $4 in /*) path=$4 ;; *) path=$home/$4 ;; esac
  case $path in *[[:space:]\\]*) path=$(printf '%s\n' "$path" | sed 's/\\/\\134/g; s/ /\\040/g') ;; esac
  fstab="${fstab:-}$3 $path $2 $5,nofail 0 0$newline"
}

# Turns $path from the way in which fstab has it.
decode_path() {
  case $path in *\\*) path=$(printf '%s\n' "$path" | sed 's/\\040/ /g; s/\\134/\\/g') ;; esac
}

# Sets $block to vprov's lines in fstab, and $inside_out to the same with the innermost folder first.
load_folders_inside_out() {
  load_block /etc/fstab
  inside_out=
  while read -r line; do inside_out=$line$newline$inside_out; done <<END
$block
END
}

# Stores the listed folders. If they have changed, the old ones are unmounted first.
store_folders() {
  load_folders_inside_out
  [ "$block" != "${fstab:-}" ] || return 0
  while read -r old path _; do
    decode_path
    if [ -n "$old" ] && is_mounted "$old" "$path"; then umount "$path" || umount -l "$path"; fi
  done <<END
$inside_out
END
  put_block /etc/fstab "${fstab:-}"
}

folder_matches() {
  command -v find >/dev/null || return 0 # Nothing is known against it.
  [ -n "$(find "$path/." -maxdepth 0 "$@" 2>/dev/null)" ]
}

# mount_folder, with the arguments of list_folder.
mount_folder() {
  case $4 in /*) path=$4 ;; *) path=$home/$4 ;; esac
  if ! is_mounted "$3" "$path"; then
    [ -d "$path" ] || make_mount_point
    if [ "$2" = none ]; then
      [ -e "${3%/*}" ] || link_out_of_var "${3%/*}"
      mkdir -p "$3"
      copies="$3$newline$path$newline${copies:-}"
    fi
    if ! mount -t "$2" -o "$5" "$3" "$path" && ! is_mounted "$3" "$path"; then
      if [ "$2" = none ] || grep -qw "$2" /proc/filesystems; then report mount-failed "$1"; else report no-driver "$1"; fi
      exit 1
    fi
    # An old mount(8) gives a bind mount its options only like this.
    case $5 in bind,private,*) mount -o "remount,bind,${5#bind,private,}" "$path" ;; esac
  fi
  find_id /etc/passwd "$6" "$uid" || report no-owner "$1"
  owner=$id
  find_id /etc/group "$7" "$gid" || report no-owner "$1"
  report owner "$1" "$owner:$id"
  case ,$5, in *,ro,*) return 0 ;; esac
  if [ "$uid" != 0 ] && [ "$8" = "$uid:$id" ] &&
    ! folder_matches \( -user "$uid" -perm -200 -o -group "$gid" -perm -020 -o -perm -002 \); then
    report read-only "$1"
  fi
}

# A step that cleans up /var would delete the host's files through their copies, and follows no link.
# They stay where /var is a disk of its own, since the root may then be small or read-only.
link_out_of_var() {
  [ "$(stat -c %d /)" = "$(stat -c %d /var/lib/)" ] || return 0
  if mkdir -p /.vprov "${1%/*}"; then ln -sfn /.vprov "$1"; fi
} 2>/dev/null

# Folders made on the way through the user's home must be the user's, or ~/.config would be root's.
make_mount_point() {
  # Inside a copy it is made at the source, since the mount may be read-only, and is not filled yet.
  while read -r copy && read -r outer; do
    case $path in "$outer"/*) mkdir -p "$copy${path#"$outer"}" && return 0 ;; esac
  done <<END
${copies:-}
END
  missing=$path
  while [ ! -d "${missing%/*}/" ]; do missing=${missing%/*}; done
  mkdir -p "$path"
  case $missing in "$home"/*) chown -R "$uid:$gid" "$missing" || true ;; esac
}
