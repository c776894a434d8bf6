# Checks a rule at configure time. The grammar is the program's, so the program is asked.

# Sets <problem> to what is wrong with the arguments, or to nothing. Sets <baseline> to the baseline that
# they name, which holds "$<" if only the build can know the file.
function(_cuda_budget_ask_about_rule problem baseline arguments)
  # Large projects give many targets the same rule.
  set(memory "_CUDA_BUDGET_BASELINE_OF ${arguments}")
  get_property(known GLOBAL PROPERTY "${memory}" SET)
  if(NOT known)
    get_property(tools GLOBAL PROPERTY _CUDA_BUDGET_TOOLS)
    # The semicolon keeps an empty list from being dropped.
    execute_process(
      COMMAND "${tools}/cuda-budget" gate rule "${arguments};"
      RESULT_VARIABLE failed
      OUTPUT_VARIABLE answer
      ERROR_VARIABLE crash
    )
    if(failed)
      set(${problem} "${answer}${crash} " PARENT_SCOPE)
      return()
    endif()
    set_property(GLOBAL PROPERTY "${memory}" "${answer}")
  endif()
  get_property(answer GLOBAL PROPERTY "${memory}")
  set(${problem} "" PARENT_SCOPE)
  set(${baseline} "${answer}" PARENT_SCOPE)
endfunction()
