#compdef twinscope
# Zsh completion for twinscope. Commands and flags come from the program's own --help.

local program=${(Q)~words[1]} command=$words[2]
local -a commands flags
commands=(${(f)"$($program --help 2>/dev/null | sed -nE '/^Commands:/,/^$/s/^  ([a-z]+) +/\1:/p')"})

if [[ $PREFIX == -* ]]; then
    (( ${commands[(I)${(b)command}:*]} )) || command=
    flags=(${=$($program $command --help 2>/dev/null | sed -nE 's/^ {2,10}((-., *)?-[^ ]+).*/\1/p' | tr , ' ')})
    compadd -- $flags
else
    (( CURRENT == 2 )) && _describe command commands
    _files
fi
