# Completion for bash. The words come from what the operations declare, so those of a plugin are
# there too.
_weft() {
  mapfile -t COMPREPLY < <("${1/#\~\//$HOME/}" complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _weft weft
