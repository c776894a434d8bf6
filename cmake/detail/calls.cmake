# Keeps what cuda_budget() was told, in properties of the target, until the end of configuring.

# Leaves the call as the lines of a plan, and the scope that it was made in as `<mode>@<folder>`.
function(_cuda_budget_note_call name written arguments)
  string(REPLACE "$<" "$ <" written "${written}")
  set_property(
    TARGET "${name}"
    APPEND_STRING
    PROPERTY
      _CUDA_BUDGET_CALLS
        "call ${CMAKE_CURRENT_LIST_FILE}\ncall-folder ${CMAKE_CURRENT_SOURCE_DIR}\ncall-written ${written}\ncall-arguments ${arguments}\n"
  )
  _cuda_budget_read_plain_mode()
  set_property(
    TARGET "${name}"
    APPEND
    PROPERTY _CUDA_BUDGET_SCOPES "${mode}@${CMAKE_CURRENT_SOURCE_DIR}"
  )
  set_property(GLOBAL APPEND PROPERTY _CUDA_BUDGET_NAMES "${name}")
endfunction()

# The defaults come from no file. They go first, so that every call overrides them.
function(_cuda_budget_note_defaults name arguments)
  get_property(calls TARGET "${name}" PROPERTY _CUDA_BUDGET_CALLS)
  string(REPLACE "$<" "$ <" written "${arguments}")
  set_property(
    TARGET "${name}"
    PROPERTY
      _CUDA_BUDGET_CALLS
        "call \ncall-folder ${CMAKE_SOURCE_DIR}\ncall-written ${written}\ncall-arguments ${arguments}\n${calls}"
  )
  set_property(GLOBAL APPEND PROPERTY _CUDA_BUDGET_NAMES "${name}")
endfunction()
