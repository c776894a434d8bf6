# Loading the package, and deferring the one call that wires the whole build.

function(_cuda_budget_require_support compiler_id)
  set(problem "")
  if(compiler_id AND NOT compiler_id MATCHES "^(NVIDIA|Clang)$")
    set(problem "it works with nvcc and Clang only, and the CUDA compiler is ${compiler_id}")
  endif()
  string(TOUPPER "${CUDA_BUDGET_MODE}" mode)
  if(problem AND NOT mode STREQUAL "OFF")
    message(
      FATAL_ERROR
      "CudaBudget cannot measure this build: ${problem}. To build without budgets, set CUDA_BUDGET_MODE=OFF."
    )
  endif()
endfunction()

function(_cuda_budget_start tools)
  if(NOT DEFINED CUDA_BUDGET_MODE) # CMake 3.20 would drop a plain variable for the cache entry.
    set(CUDA_BUDGET_MODE ERROR CACHE STRING "What a budget violation does: ERROR, WARN or OFF")
    set_property(CACHE CUDA_BUDGET_MODE PROPERTY STRINGS ERROR WARN OFF)
  endif()
  if(NOT DEFINED CUDA_BUDGET_PROBE_SECONDS)
    set(
      CUDA_BUDGET_PROBE_SECONDS
      60
      CACHE STRING
      "The most time that explaining a failure may take"
    )
  endif()
  set(CUDA_BUDGET_PROBE ON CACHE BOOL "Run compiles and links again to explain a failure")
  set(
    CUDA_BUDGET_HOST_TOOLS
    ""
    CACHE PATH
    "A folder with CudaBudget's programs for this machine, for cross builds"
  )
  _cuda_budget_declare_hooks_option()
  get_property(started GLOBAL PROPERTY _CUDA_BUDGET_TOOLS SET)
  if(started)
    return()
  endif()

  set(program cuda-budget)
  set(sample cuda-budget-launcher)
  if(CMAKE_HOST_WIN32)
    set(program cuda-budget.exe)
    set(sample cuda-budget.exe)
  endif()
  if(CUDA_BUDGET_HOST_TOOLS)
    set(tools "${CUDA_BUDGET_HOST_TOOLS}")
    if(EXISTS "${tools}/bin/${program}")
      string(APPEND tools "/bin")
    endif()
  endif()
  get_filename_component(tools "${tools}" ABSOLUTE)
  execute_process(
    COMMAND "${tools}/${sample}" --version
    RESULT_VARIABLE failed
    OUTPUT_QUIET
    ERROR_QUIET
  )
  if(failed OR NOT EXISTS "${tools}/${program}")
    message(
      FATAL_ERROR
      "CudaBudget's programs in ${tools} are missing or do not run on this machine. "
      "In a cross build, set CUDA_BUDGET_HOST_TOOLS to a copy that does."
    )
  endif()

  set(state "${CMAKE_BINARY_DIR}/CMakeFiles/cuda-budget")
  set_property(GLOBAL PROPERTY _CUDA_BUDGET_TOOLS "${tools}")
  set_property(GLOBAL PROPERTY _CUDA_BUDGET_PROGRAM "${tools}/${program}")
  set_property(GLOBAL PROPERTY _CUDA_BUDGET_STATE "${state}")
  get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(multi_config)
    set_property(GLOBAL PROPERTY _CUDA_BUDGET_PLANS "${state}/$<CONFIG>")
  else()
    set_property(GLOBAL PROPERTY _CUDA_BUDGET_PLANS "${state}/single-config")
  endif()
  cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _cuda_budget_finish_last 0)
endfunction()

# A project's own deferred call could replace a launcher after us. So wait for all, but not for ever:
# another package may be waiting too.
function(_cuda_budget_finish_last round)
  cmake_language(DEFER GET_CALL_IDS waiting)
  if(waiting AND round LESS 16)
    math(EXPR round "${round} + 1")
    cmake_language(EVAL CODE "cmake_language(DEFER CALL _cuda_budget_finish_last ${round})")
  else()
    _cuda_budget_finish()
  endif()
endfunction()
