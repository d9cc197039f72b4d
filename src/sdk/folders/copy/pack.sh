#!/bin/sh
# Prints files as an archive: tar, or in a guest without it the portable format of cpio, which a shell can write.
# It follows names.sh.
# shellcheck disable=SC2059,SC2086,SC2094 # The header is a format, and words are split on purpose.
# GNU tar would read a backslash in a name as an escape.
export LC_ALL=C TAR_OPTIONS=--no-unquote
cpio_header='070707000000000000%06o000000000000000001000000%011o%06o%011o%s\000'
# The most that its fields for a size and a time hold.
largest=8589934591

# cpio_entry NAME MODE TIME SIZE COMMAND...: the command prints the content.
cpio_entry() {
  printf "$cpio_header" "$2" "$3" $((${#1} + 1)) "$4" "$1" && shift 4 && "$@" || exit
}

# As with tar, a file that has shrunk is filled up, or it would take in the entries after it.
# The input's offset then shows how much was real.
exactly() {
  cat - /dev/zero 2>/dev/null | head -c "$1" || return
  read -r key offset 2>/dev/null 3<&0 </proc/self/fdinfo/3 || key=
  if [ "$key" = pos: ] && [ "$offset" -lt "$1" ]; then
    printf '%s has shrunk or cannot be read; padding with zeros\n' "$name" >&2
    missed=1
  fi
}

# A file that has gone does not keep the others from coming.
cpio_entries() (
  unset IFS
  missed=0
  for name; do
    facts=$(stat ${follow:+-L} -c '0x%f %Y %s' "$name") || { missed=1 && continue; }
    set -- $facts
    if [ "$3" -gt $largest ]; then
      printf '%s has 8 GiB or more, which takes tar in the guest\n' "$name" >&2
      missed=1 && continue
    fi
    set -- "$1" $(($2 < 0 ? 0 : $2 > largest ? largest : $2)) "$3"
    case $(($1 >> 12)) in
      8) cpio_entry "$name" "$@" exactly "$3" <"$name" ;;
      10) cpio_entry "$name" "$@" readlink -n "$name" ;;
      *) cpio_entry "$name" "$1" "$2" 0 true ;;
    esac || missed=1
  done
  exit "$missed"
)

end_cpio() {
  printf "$cpio_header" 0 0 11 0 'TRAILER!!!'
  return "$1"
}

# Links that form a loop would otherwise be followed almost for ever.
cpio_entries_or_stop() {
  cpio_entries "$@" || exit
}

pack_following() {
  if command -v tar >/dev/null; then exec tar -chf - "$@"; fi
  (follow=1 && for_tree cpio_entries_or_stop "$@")
  end_cpio $?
}

pack_listed() {
  if command -v tar >/dev/null; then
    for_listed 'tar -cf -'
  else
    for_listed cpio_entries
    end_cpio $?
  fi
}
