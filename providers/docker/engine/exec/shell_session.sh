# shellcheck shell=sh disable=SC2154
# One turn of a session: runs $vprov_code in a subshell. Both streams then get $vprov_mark.
# Standard output goes on with the status in three digits, and 1 or 0: whether this shell is as good as new.

# Sets $vprov_root to the lines from which the engine takes root's home and groups.
vprov_look_up_root() {
  vprov_root=''
  while IFS= read -r vprov_line || [ -n "$vprov_line" ]; do
    case ${vprov_line#*:*:} in 0:*) vprov_root=$vprov_line && break ;; esac
  done </etc/passwd
  while IFS= read -r vprov_line || [ -n "$vprov_line" ]; do
    case $vprov_line in *"${vprov_root%%:*}"*) vprov_root="$vprov_root $vprov_line" ;; esac
  done </etc/group
} 2>/dev/null

set -- /proc/[0-9]*
vprov_before=" $* "
set --
[ -n "${vprov_root+known}" ] || vprov_look_up_root
vprov_first_root=$vprov_root
# The last script may have replaced this folder.
cd "$PWD" 2>/dev/null || :
(eval "$vprov_code") </dev/null
vprov_status=$? vprov_fresh=1
for vprov_process in /proc/[0-9]*; do
  case $vprov_before in
    *" $vprov_process "*) ;;
    *) vprov_fresh=0 ;;
  esac
done
vprov_look_up_root
[ "$vprov_root" = "$vprov_first_root" ] || vprov_fresh=0
printf '%s%03d%s' "$vprov_mark" "$vprov_status" "$vprov_fresh"
printf '%s' "$vprov_mark" >&2
