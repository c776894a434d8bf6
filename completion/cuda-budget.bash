# shellcheck shell=bash
# The program lists what may come next. Where it lists nothing, bash offers files.
_cuda_budget() {
  mapfile -t COMPREPLY < <(cuda-budget --complete "${COMP_WORDS[@]:1:COMP_CWORD}")
}
complete -o default -F _cuda_budget cuda-budget
