#!/bin/sh
# What xargs and find would do, which many images lack. ACTION is shell code that gets names as its arguments,
# many at a time. A failure does not stop the rest, and is returned at the end.
follow='' pruned=''

batch() {
  eval "$action"' "$@"' || failed=$?
}

# for_listed ACTION: the input is code that calls `batch`.
for_listed() {
  action=$1 failed=0
  code=$(cat) && eval "$code" && return "$failed"
}

# for_tree ACTION NAME...: these and all below them, but for $pruned, which has two slashes around each name.
# Links lead on if $follow is set.
for_tree() {
  action=$1 failed=0 count=0 words=
  shift
  walk "$@"
  end_batch
  return "$failed"
}

end_batch() {
  [ "$count" = 0 ] || eval "batch $words"
  count=0 words=
}

walk() {
  for entry; do
    # A pattern that matches nothing stays as it is.
    case $entry in *'*') [ -e "$entry" ] || [ -L "$entry" ] || continue ;; esac
    case $pruned in *"//$entry//"*) continue ;; esac
    # In a variable of its own, a name needs no quoting.
    count=$((count + 1))
    eval "n$count=\$entry"
    words="$words \"\$n$count\""
    [ "$count" -lt 256 ] || end_batch
    [ -d "$entry" ] || continue
    [ -n "$follow" ] || [ ! -L "$entry" ] || continue
    # A folder that cannot be read must not pass for an empty one.
    true <"$entry/." || failed=1
    walk "$entry"/* "$entry"/.[!.]* "$entry"/..?*
  done
}
