# For Clang, CMake runs nvlink from a rule that no launcher property reaches. That rule starts with the
# text of CMAKE_CUDA_DEVICE_LINKER in the target's directory, so the launcher goes in front of that text.
#
# By the end of configuring, the variables of other directories can no longer be set. But a watch runs in
# the directory that reads the variable, also while CMake writes the build files.

function(_cuda_budget_hook_nvlink folder)
  get_property(watched GLOBAL PROPERTY _CUDA_BUDGET_NVLINK_FOLDERS SET)
  set_property(GLOBAL APPEND PROPERTY _CUDA_BUDGET_NVLINK_FOLDERS "${folder}")
  if(NOT watched)
    variable_watch(CMAKE_CUDA_DEVICE_LINKER _cuda_budget_on_device_linker)
  endif()
endfunction()

function(_cuda_budget_on_device_linker variable access nvlink)
  get_property(folders GLOBAL PROPERTY _CUDA_BUDGET_NVLINK_FOLDERS)
  string(FIND "${nvlink}" "/cuda-budget-launcher" hooked)
  list(FIND folders "${CMAKE_CURRENT_SOURCE_DIR}" wanted)
  if(NOT "${access}" STREQUAL "READ_ACCESS" OR hooked GREATER -1 OR wanted EQUAL -1)
    return()
  endif()
  get_property(tools GLOBAL PROPERTY _CUDA_BUDGET_TOOLS)
  get_property(state GLOBAL PROPERTY _CUDA_BUDGET_STATE)
  # Both generators paste this as they do the launcher of a compile.
  _cuda_budget_shell_text(
    launcher
    RULE_LAUNCH_COMPILE
    "${tools}/cuda-budget-launcher"
    "--state=${state}"
    "--source-root=${CMAKE_SOURCE_DIR}"
  )
  set(CMAKE_CUDA_DEVICE_LINKER "${launcher} ${nvlink}" PARENT_SCOPE)
endfunction()
