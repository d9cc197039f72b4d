# shellcheck shell=sh disable=SC2154
# A job, which is a script or an upload, has the private folder $work. It is called $name, and lies in the first
# of $places that takes it. From what the job notes there, it can be ended and cleared away at any moment:
#   processes   the kernel's boot id, and a line of /proc/PID/stat for each process that leads a part of the job
#   script-path where the script lies, if elsewhere, and then its checksum
#   stage-path  where an upload is gathered, if elsewhere
boot='' own_stat=''
{ read -r boot </proc/sys/kernel/random/boot_id; read -r own_stat </proc/self/stat; } 2>/dev/null
# shellcheck disable=SC2034 # A job may run in a subshell, where $$ is not its own.
own_pid=${own_stat%% *}

# Sets $family to the job's process groups and sessions, and the descendants that have left them.
find_family() {
  family=' ' groups=' ' alive=''
  { read -r line && [ "$line" = "$boot" ] || return 0
    while read -r line; do
      # shellcheck disable=SC2086
      set -- "${line%% *}" ${line##*) }
      groups="$groups$4 " started=${21}
      read -r line <"/proc/$1/stat" || continue
      # After a restart the number may belong to something else.
      # shellcheck disable=SC2086
      set -- "$1" ${line##*) }
      [ "${21}" != "$started" ] || alive=yes
    done; } <"$work/processes"
  [ -n "$alive" ] || return 0
  for _ in 1 2 3; do
    for stat in /proc/[0-9]*/stat; do
      read -r line <"$stat" || continue
      # shellcheck disable=SC2086
      set -- "${line%% *}" ${line##*) }
      case $family in
        *" $1 "*) ;;
        *" $3 "*) family="$family$1 " ;;
        *) case $groups in *" $4 "* | *" $5 "*) family="$family$1 " ;; esac ;;
      esac
    done
  done
}

end_processes() {
  find_family
  [ "$family" != ' ' ] || return 0
  # shellcheck disable=SC2086
  kill -TERM $family
  for _ in 1 2 3 4 5 6 7 8 9 10; do
    alive=''
    for pid in $family; do
      read -r line <"/proc/$pid/stat" && case ${line##*) } in Z*) ;; *) alive="$alive $pid" ;; esac
    done
    [ -n "$alive" ] || break
    sleep 0.1
  done
  for group in $groups; do kill -KILL "-$group"; done
  # shellcheck disable=SC2086
  [ -z "$alive" ] || kill -KILL $alive
}

# Or else rm would go into what a step has mounted there.
unmount_work() {
  while read -r _ point _; do
    case $point in "$work" | "$work"/*) umount -l "$point" || return ;; esac
  done </proc/mounts
}

# remove_work FOLDER SCRIPT SUM STAGE: the script stays if a step has put something else in its place.
remove_work() {
  if [ ! -f "$2" ] || [ -L "$2" ] || { [ -n "$3" ] && [ "$3" != "$(md5sum <"$2")" ]; }; then
    set -- "$1" '' '' "$4"
  fi
  set -- ${2:+"$2"} ${4:+"$4"} "$1"
  rm -rf "$@" || { chmod -R u+rwx "$@"; rm -rf "$@"; }
}

# Ends the job wherever it still has a folder. Sets $found if there was one.
end_job() {
  found=''
  for place in $places; do
    work=${place%/}/$name
    if [ ! -d "$work" ] || [ -L "$work" ]; then continue; fi
    found=yes script='' sum='' stage=''
    end_processes
    { IFS= read -r script && IFS= read -r sum; } <"$work/script-path"
    IFS= read -r stage <"$work/stage-path"
    unmount_work && remove_work "$work" "$script" "$sum" "$stage"
  done 2>/dev/null
  work='' script='' sum='' stage=''
}

# end_or_bar MARK: a job that has not begun yet will find MARK, if there is one, and give up.
end_or_bar() {
  for marks in $mark_places; do
    [ ! -w "$marks" ] || break
  done
  # begin_job looks for the mark after it has made its folder, so one of the two sees the other.
  [ -z "$1" ] || true >"$marks/$1"
  end_job
  [ -z "$1" ] || [ -z "$found" ] || rm -f "$marks/$1"
  return 0
}

# begin_job MARK...: makes $work, and sends one byte to say so. From then on `clean_up` runs at the end.
begin_job() {
  # An earlier try may have lost its connection.
  end_job
  trap 'exit 1' HUP INT TERM PIPE
  trap '[ -z "$work" ] || clean_up 2>/dev/null' EXIT
  for place in $places; do
    work=${place%/}/$name
    [ -w "$place" ] && [ ! -e "$work" ] || work=''
    [ -n "$work" ] || continue
    if mkdir -m 700 "$work" "$work/in" "$work/out" && [ -n "$own_stat" ] &&
      printf '%s\n' "$boot" "$own_stat" >"$work/processes"; then break; fi
    rm -rf "$work"
    work=''
  done 2>/dev/null
  if [ -z "$work" ]; then
    echo "vprov: cannot make a folder in any of $places; is the disk full?" >&2
    exit 1
  fi
  for marks in $mark_places; do
    for mark; do
      if [ -e "$marks/$mark" ]; then
        rm -f "$marks/$mark" 2>/dev/null
        exit 1
      fi
    done
  done
  # This also ends a job whose sender has gone.
  printf + || exit
}
