#!/bin/sh
# Works on the guest's copy of a folder, as root. $folder is its path, and $owner is UID:GID.
# shellcheck disable=SC2154
export LC_ALL=C TZ=UTC0

# The file $folder.mark says which state of the copy the host last saw. It never outlives the files.
enter() {
  if [ ! -d "$folder" ]; then
    rm -f "$folder.mark" && mkdir -p "$folder" || exit
  fi
  cd "$folder" || exit
}

# Unless the files are on the disk first, a power cut would later pass for the guest's own edits.
set_mark() {
  sync -f . 2>/dev/null || sync
  echo "$1" >"$folder.mark" || exit
  sync "$folder.mark" 2>/dev/null || sync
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
    point=.$(printf %b "$(printf %s "${point#"$PWD"}" | sed 's/\\/\\0/g')")
    printf '//mounted %s\n' "$point"
    set -- "$@" -path "$point" -prune -o
  done </proc/mounts
  # What root has made must be open to the user, as it is in a mounted folder.
  [ "${owner%:*}" = 0 ] || find . "$@" -user 0 -exec chown -h "$owner" {} + 2>/dev/null
  find . -mindepth 1 "$@" -exec stat -c '//%f %s %Y %Z %z %n' {} +
  echo "//end $?"
}
