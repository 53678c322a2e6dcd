# Completion for jitdis. The words come from its own help, so they cannot go out of date.
# shellcheck shell=bash

_jitdis() {
    local jitdis=${COMP_WORDS[0]} word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}
    local commands command=show help words
    commands=$("$jitdis" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\).*/\1/p')
    if ((COMP_CWORD > 1)) && grep -qxF -- "${COMP_WORDS[1]}" <<<"$commands"; then
        command=${COMP_WORDS[1]}
    fi
    help=$("$jitdis" "$command" --help | sed -n '/^Options:/,$p')

    if [[ $word == -* ]]; then
        words=$(grep -o -- '--[a-z][a-z-]*' <<<"$help")
    elif [[ $before == --[a-z]* ]]; then
        # An option with choices has them on a line of their own.
        words=$(grep -A 1 -F -- " $before " <<<"$help" | sed -n '2{/^ \{8,\}[a-z]/s/,//gp}')
    elif ((COMP_CWORD == 1)); then
        words=$commands
    elif [[ $before == hsdis ]]; then
        words="install check remove"
    fi
    # With no match, the shell offers file names.
    # shellcheck disable=SC2207
    COMPREPLY=($(compgen -W "${words:-}" -- "$word"))
}

complete -o default -o bashdefault -F _jitdis jitdis
