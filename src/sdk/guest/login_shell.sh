# shellcheck shell=sh disable=SC2016,SC2154
# in_login_shell SHELL CODE [LAUNCHER]: runs CODE on this shell's streams, once SHELL has read its profiles.
# CODE travels through a pipe, so it shows in no list of processes. $own_pid is this shell's process id.
in_login_shell() {
  shell=$1 began=''
  if [ -z "$shell" ]; then
    if command -v bash >/dev/null; then shell='bash -l'; else shell='sh -l'; fi
  fi
  # A profile can end the shell with status 0, so the shell says when it has got past them.
  trap 'began=yes' USR1
  greeting="kill -USR1 $own_pid
$restore_path"

  case $shell in
    *[!a-zA-Z0-9/_.\ -]* | *' '[!-]* | *' -c'*) feed_shell "$2" "${3:-}" ;;
    *) case ${shell%% *} in *sh) ask_shell "$2" "${3:-}" ;; *) feed_shell "$2" "${3:-}" ;; esac ;;
  esac
  status=$?
  [ -z "$began" ] || return $status
  echo "vprov: '$shell' ended before it ran the command; check config.ssh.shell and the login profiles" >&2
  return $((status == 0 ? 1 : status))
}

# The profiles get no input, and what they print is dropped. Bash can read the code without starting cat.
ask_shell() {
  for words in "$shell" "${shell%% *}"; do
    # shellcheck disable=SC2086 # The options are meant to be split.
    printf '%s\n' "$1" | VPROV_PATH=$PATH VPROV_START='vprov_code=${BASH:+$(</proc/self/fd/9)} || :
exec <&6 >&7 2>&8 6<&- 7>&- 8>&-; unset VPROV_START
'$greeting'
[ -n "$vprov_code" ] || vprov_code=$(cat <&9) || exit; exec 9<&-; eval "unset vprov_code; $vprov_code"' \
      $2 $words -c 'eval "$VPROV_START"' 9<&0 7>&1 8>&2 </dev/null >/dev/null 2>&1
    status=$?
    if [ -n "$began" ] || [ "$words" = "${shell%% *}" ] || [ $status -gt 125 ]; then return $status; fi
    echo "vprov: a login profile ended the shell, so this runs without the profiles" >&2
  done 6<&0
}

# A command such as "bash -c 'BASH_ENV=/etc/profile exec bash'" takes code only on its standard input.
feed_shell() {
  { printf '%s\n' '{ true <&6; } 2>/dev/null || exec 6</dev/null' "{ $greeting" "$1" '} <&6 6<&-' |
    VPROV_PATH=$PATH $2 sh -c "$shell" 7>&- 8>&-; } 6<&0
}
