#compdef vprov
local -a answer
answer=(${(f)"$(${~words[1]} __complete -- "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" </dev/null 2>/dev/null)"})
if (($? == 2)); then
  compset -P '--*='
  _files
else
  answer=("${(@)answer//\\/\\\\}")
  answer=("${(@)answer//:/\\:}")
  answer=("${(@)answer/$'\t'/:}")
  _describe vprov answer
fi
