# The program lists what may come next. Where it lists nothing, fish offers files.
function __cuda_budget_choices
    set -l before (commandline -opc)
    set -l begun (commandline -ct)
    cuda-budget --complete $before[2..] "$begun" | string match '*'
end
complete -c cuda-budget -n '__cuda_budget_choices >/dev/null' -f -a '(__cuda_budget_choices)'
