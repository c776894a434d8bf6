# Checks a rule at configure time. The grammar is the program's, so the program is asked.

# Sets <problem> to what is wrong with the arguments, or to nothing. Sets <baseline> to the baseline that
# they name, which holds "$<" if only the build can know the file.
function(_cuda_budget_ask_about_rule problem baseline arguments)
  get_property(program GLOBAL PROPERTY _CUDA_BUDGET_PROGRAM)
  # The semicolon keeps an empty list from being dropped.
  execute_process(
    COMMAND "${program}" gate rule "${arguments};"
    RESULT_VARIABLE failed
    OUTPUT_VARIABLE answer
    ERROR_VARIABLE crash
  )
  if(failed)
    set(${problem} "${answer}${crash} " PARENT_SCOPE)
    return()
  endif()
  set(${problem} "" PARENT_SCOPE)
  set(${baseline} "${answer}" PARENT_SCOPE)
endfunction()
