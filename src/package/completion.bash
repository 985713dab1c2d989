# Completion for adcc in bash. The options come from its help, and their values from its refusal of an
# empty one.
# shellcheck shell=bash

_adcc() {
    local word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]} choices=
    # bash splits --option=value into three words.
    [ "$word" != = ] || word=
    [ "$option" != = ] || option=${COMP_WORDS[COMP_CWORD - 2]}
    case $option in
    --color | --dump | --emit)
        choices=$("$1" "$option" '' 2>&1 | sed -n 's/.*takes one of \(.*\);.*/\1/p' | tr -d ,) ;;
    *) [[ $word != -* ]] || choices=$("$1" --help | grep -oE -- ' --?[a-zA-Z][-a-zA-Z0-9]*' | sort -u) ;;
    esac
    local listed=${word%"${word##*,}"}
    mapfile -t COMPREPLY < <(compgen -P "$listed" -W "$choices" -- "${word##*,}")
}

complete -o default -F _adcc adcc
