# shellcheck shell=sh disable=SC2154,SC2317
# Runs one script, as a job of work_folder.sh. vprov defines `unpack`, which writes its files and sets $command.
# On both streams, what the script prints ends with $name and a NUL byte. Standard output then carries, between
# NUL bytes: each output's name, size and content; an empty name; and the exit status, with what went wrong.
# An output that came with the script and has not been written to has "=" before its size, and the status
# has "+" before it if the script has edited /etc/hosts.
#
# These folders are held open, since the script may mount something over them:
#   3  the one around $work    4  $work/out    5  the one around the script
held=/proc/$own_pid/fd trouble='' script_name='' holding='' over_ssh=${VPROV_OVER_SSH:-}
unset VPROV_OVER_SSH

clean_up() {
  [ -z "$trouble" ] || unmount_work || return
  [ -z "$holding" ] || work=$held/3/$name script=${script_name:+$held/5/$script_name}
  remove_work "$work" "$script" "$sum" ''
  work=''
}

# Whatever is at $upload_path already is somebody else's, so the script goes into it or beside it.
place_script() {
  case $upload_path in
    '') script=$work/script && return ;;
    /*) path=$upload_path ;;
    *) path=$PWD/$upload_path ;;
  esac
  [ -d "${path%/*}/" ] || mkdir -p "${path%/*}" || return
  if [ -d "$path" ]; then
    path=${path%/}/$name-script
  elif [ -e "$path" ] || [ -L "$path" ]; then
    path=${path%/*}/$name-${path##*/}
  fi
  # Machines that share the folder may have got there first.
  set -C
  { true >"$path"; } 2>/dev/null || { path=${path%/*}/$name-script && true >"$path"; } || return
  set +C
  script=$path script_name=${path##*/}
  printf '%s\n' "$script" >"$work/script-path"
}

# take BYTES: copies that much of the input, and reads no more.
take() {
  { [ "$1" -lt 65536 ] || dd bs=65536 count=$(($1 / 65536)) iflag=fullblock; } 2>/dev/null &&
    { [ $(($1 % 65536)) = 0 ] || dd bs=$(($1 % 65536)) count=1 iflag=fullblock; } 2>/dev/null
}

# receive FILE BYTES
receive() {
  take "$2" >>"$1" && [ "$(wc -c <"$1")" -eq "$2" ]
}

prepare() {
  place_script && unpack && chmod +x "$script" || return
  if [ -n "$checks_script" ]; then
    sum=$(md5sum <"$script" 2>/dev/null)
    printf '%s\n' "$sum" >>"$work/script-path"
  fi
  [ -n "$script_name" ] || printf '%s\n' "$script" >"$work/script-path"
  if [ -n "$has_outputs" ] && true >"$work/long-ago"; then
    touch -c -t 200001010000 "$work/long-ago" "$work"/out/* "$work"/out/.[!.]* "$work"/out/..?*
  fi
  mkfifo -m 666 "$work/stderr" "$work/stdout"
}

# A server that the script leaves behind must be able to print after vprov has hung up.
pump() {
  trap '' HUP
  cat || exec cat >/dev/null
}

feeds_a_pump() {
  for process in /proc/[0-9]*; do
    [ "${process#/proc/}" -gt "${pumps%% *}" ] || continue
    for stream in "$process"/fd/*; do
      # Another user's may be any.
      [ -r "$process/fd" ] && { [ -e "$stream" ] || [ ! -L "$stream" ]; } || return 0
      [ "${stream##*/}" != 0 ] || continue
      # shellcheck disable=SC3013 # Every shell has -ef.
      if [ "$stream" -ef "$held/2" ] || { [ "$stdout" = 1 ] && [ "$stream" -ef "$held/1" ]; }; then return 0; fi
    done
  done
  return 1
}

# In a process group of its own, so that its `kill 0` does not reach this shell.
run() {
  launcher=''
  if { true </dev/tty; } 2>/dev/null; then set -m; elif command -v setsid >/dev/null; then launcher=setsid; fi
  [ -n "$has_input" ] || exec </dev/null
  in_login_shell "$shell" "read -r vprov_script </proc/\$\$/stat; printf '%s\\n' \"\$vprov_script\" >>$work/processes
IFS= read -r vprov_script <$work/script-path || exit
${collects:+export VPROV_IN=$work/in VPROV_OUT=$work/out}
$command" "$launcher" >&"$stdout" 3<&- 4<&- 5<&-
  status=$?
  set +m
  # What ignored the signal that ended the script must not outlive it.
  if [ $status -gt 128 ] && [ -n "$launcher" ] && { read -r _ && read -r _ && read -r line; } <"$work/processes"; then
    # shellcheck disable=SC2086
    set -- ${line##*) }
    kill -KILL "-$3" 2>/dev/null
  fi
}

# shellcheck disable=SC2016,SC3013
send_outputs() {
  if [ ! -f "$work/processes" ] || [ ! -d "$work/out" ]; then
    trouble='$VPROV_OUT was removed or covered by a mount while the step ran'
  elif [ ! "$work/out" -ef "$held/4" ] && [ "$(readlink "$held/4")" != "$work/out (deleted)" ]; then
    trouble='$VPROV_OUT was moved or covered by a mount while the step ran'
  elif [ ! -r "$work/out" ] || [ ! -x "$work/out" ]; then
    trouble='$VPROV_OUT cannot be read'
  fi
  probe=''
  for file in "$work"/out/* "$work"/out/.[!.]* "$work"/out/..?*; do
    [ -z "$trouble" ] || return
    if [ -f "$file" ] && [ -r "$file" ]; then
      probe=. untouched=''
      if [ -e "$work/long-ago" ] && [ ! "$file" -nt "$work/long-ago" ] && [ ! "$file" -ot "$work/long-ago" ]; then
        untouched='='
      fi
      printf '%s\0%s%s\0' "${file##*/}" "$untouched" "$(wc -c <"$file")"
      cat "$file"
    elif [ -f "$file" ]; then
      trouble="\$VPROV_OUT/${file##*/} cannot be read by the step's user"
    elif [ -e "$file" ] || [ -L "$file" ]; then
      trouble="\$VPROV_OUT/${file##*/} is not a file"
    fi
  done
  # Few scripts notice that a write has failed.
  [ -n "$trouble" ] || { printf %s "$probe" >"$work/probe"; } 2>/dev/null ||
    trouble='the disk is full, so $VPROV_OUT may not be whole'
}

# Some shells compare times only to the second.
# shellcheck disable=SC3013
has_edited_hosts() {
  [ -n "$in_guest" ] && [ -f /etc/hosts.vprov ] && [ -r /etc/hosts ] && [ ! "$work/in" -nt /etc/hosts ] || return
  [ ! /etc/hosts -nt /etc/hosts.vprov ] || return 0
  while IFS= read -r line || [ -n "$line" ]; do last=$line; done </etc/hosts
  [ "$last" != '# vprov: end' ]
}

begin_job "$@"
status=1 pumps=''
if prepare; then
  pump <"$work/stderr" >&2 2>/dev/null &
  pumps=$!
  if [ "$stdout" = 1 ]; then
    pump <"$work/stdout" 2>/dev/null &
    exec >"$work/stdout"
  fi
  exec 2>"$work/stderr"
  if [ -r "$place" ] && [ -r "${script%/*}/" ]; then
    exec 3<"$place" 5<"${script%/*}/"
    holding=yes
  fi
  exec 4<"$work/out"
  run
else
  trouble='the script and its inputs could not be written; is the disk full?'
fi

printf '%s\0' "$name"
[ -z "$collects" ] || [ -n "$trouble" ] || send_outputs
! has_edited_hosts || status="+$status"
clean_up 2>/dev/null
printf '\0%s %s\0' "$status" "$trouble"
printf '%s\0' "$name" >&2

# The answer must get out of the pumps, even if they stay for a server.
if [ -n "$pumps" ] && feeds_a_pump; then
  if [ -z "$over_ssh" ]; then
    # It is out once more has followed it than a pipe and cat's buffer hold.
    [ "$stdout" = 2 ] || printf '%1400000s' ''
    printf '%1400000s' '' >&2
  elif [ -z "$launcher" ]; then
    # sshd waits for the pumps, and after a hang-up lets them block until this shell has ended.
    # A sudo with a terminal stands in between and does not wait. vprov hangs up without waiting for this.
    sleep 1
  fi
else
  exec >/dev/null 2>&1
  wait
fi
