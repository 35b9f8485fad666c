# Bash completion for twinscope. Commands and flags come from the program's own --help.

_twinscope() {
    local program=$1 word=$2 command=${COMP_WORDS[1]} commands flags
    commands=$("$program" --help 2>/dev/null | sed -nE '/^Commands:/,/^$/s/^  ([a-z]+) .*/\1/p')
    COMPREPLY=()
    if [[ $word == -* ]]; then
        grep -qxF -- "$command" <<<"$commands" || command=
        flags=$("$program" ${command:+"$command"} --help 2>/dev/null | sed -nE 's/^ {2,10}((-., *)?-[^ ]+).*/\1/p' | tr , ' ')
        mapfile -t COMPREPLY < <(compgen -W "$flags" -- "$word")
    elif ((COMP_CWORD == 1)); then
        mapfile -t COMPREPLY < <(compgen -W "$commands" -- "$word"; compgen -f -- "$word")
    fi
}

complete -o default -o filenames -F _twinscope twinscope
