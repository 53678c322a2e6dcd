#compdef jitdis
# The words come from the command's own help, so they cannot go out of date.

local -a commands expl
commands=(${(f)"$($words[1] --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) */\1:/p')"})
local command=show
(( CURRENT > 2 && ${commands[(I)${(b)words[2]}:*]} )) && command=$words[2]
local -a help=(${(f)"$($words[1] $command --help | sed -n '/^Options:/,$p')"})
local choices=${help[${help[(i)* ${(b)words[CURRENT - 1]} *]} + 1]}

if [[ $PREFIX == -* ]]; then
    _wanted options expl option compadd -- ${(M)${=help}:#--[a-z]*}
elif [[ $words[CURRENT-1] == --* && $choices == '        '* && $choices != *--* ]]; then
    _wanted values expl value compadd -- ${=choices//,/}
elif [[ $words[CURRENT-1] == hsdis ]]; then
    _wanted actions expl action compadd install check remove
else
    (( CURRENT == 2 )) && _describe command commands
    _files
fi
