#compdef cuda-budget
# The program lists what may come next. Where it lists nothing, zsh offers files.
local -a choices
choices=(${(f)"$(cuda-budget --complete "${(@)words[2,CURRENT]}")"})
if (($#choices)); then compadd -a choices; else _files; fi
