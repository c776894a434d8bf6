# Covers every target with device code, in a project that cannot be edited:
#
#   cmake -DCMAKE_PROJECT_INCLUDE=<prefix>/lib/cmake/CudaBudget/Inject.cmake "-DCUDA_BUDGET_DEFAULTS=CMEM;60K"

include("${CMAKE_CURRENT_LIST_DIR}/CudaBudgetConfig.cmake")
if(NOT COMMAND cuda_budget)
  message(FATAL_ERROR "${CudaBudget_NOT_FOUND_MESSAGE}")
endif()
set(CUDA_BUDGET_DEFAULTS "" CACHE STRING "Limits for every CUDA target, such as CMEM;60K")
if(NOT DEFINED CUDA_BUDGET_BASELINE_DIR)
  set(CUDA_BUDGET_BASELINE_DIR "" CACHE STRING "A folder with a baseline for every CUDA target")
endif()
foreach(_cuda_budget_variable IN ITEMS CUDA_BUDGET_TARGETS CUDA_BUDGET_SKIP_TARGETS)
  if(NOT DEFINED ${_cuda_budget_variable})
    set(
      ${_cuda_budget_variable}
      ""
      CACHE STRING
      "Globs that choose the targets which CudaBudget covers"
    )
  endif()
endforeach()
set_property(GLOBAL PROPERTY _CUDA_BUDGET_INJECTED TRUE)
