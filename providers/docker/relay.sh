# shellcheck shell=sh disable=SC2154
# One turn of a relay: runs $vprov_script on what vprov_input prints. Both streams then get $vprov_mark.
# Standard output goes on with the status in three digits, and 1 or 0: whether no new process is left.
set -- /proc/[0-9]*
vprov_before=" $* "
# The last script may have replaced this folder.
cd "$PWD" 2>/dev/null || :
vprov_input 2>/dev/null | sh -c "$vprov_script"
vprov_status=$? vprov_alone=1
for vprov_process in /proc/[0-9]*; do
  case $vprov_before in
    *" $vprov_process "*) ;;
    *) vprov_alone=0 ;;
  esac
done
printf '%s%03d%s' "$vprov_mark" "$vprov_status" "$vprov_alone"
printf '%s' "$vprov_mark" >&2
