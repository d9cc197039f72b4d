function __vprov_complete
    set -l words (commandline --tokenize --current-process --cut-at-cursor)
    set -l word (commandline --current-token --cut-at-cursor | string unescape)
    command vprov __complete -- $words[2..] "$word" </dev/null 2>/dev/null
    if test $status -eq 2
        __fish_complete_path "$word"
    end
end

complete --command vprov --no-files --arguments '(__vprov_complete)'
