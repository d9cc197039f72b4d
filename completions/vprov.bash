# shellcheck shell=bash
_vprov() {
  local line=${COMP_LINE:0:COMP_POINT} words answer name kept
  # shellcheck disable=SC2162 # A backslash keeps a space inside its word.
  read -a words <<<"$line"
  [[ $line != *[^\\]' ' ]] || words+=("")
  answer=$("${1/#\~/$HOME}" __complete -- "${words[@]:1}" </dev/null 2>/dev/null)
  (($? != 2)) || compopt -o default
  # bash replaces only what follows the word's last = or :.
  kept=${words[-1]%"${words[-1]##*[=:]}"}
  COMPREPLY=()
  while IFS=$'\t' read -r name _; do
    [[ -z $name ]] || COMPREPLY+=("$(printf %q "${name#"$kept"}")")
  done <<<"$answer"
}
complete -F _vprov vprov
