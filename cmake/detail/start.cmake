# Loading the package, and the one deferred call that wires the whole build.

function(_cuda_budget_require_support compiler_id)
  set(problem "")
  if(NOT CMAKE_GENERATOR MATCHES "^(Ninja|Ninja Multi-Config|Unix Makefiles)$")
    set(
      problem
      "the generator \"${CMAKE_GENERATOR}\" ignores launchers. Use Ninja or Unix Makefiles"
    )
  elseif(compiler_id AND NOT compiler_id MATCHES "^(NVIDIA|Clang)$")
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
  set(CUDA_BUDGET_PROBE ON CACHE BOOL "Repeat a failed LTO link to explain it")
  set(
    CUDA_BUDGET_HOST_TOOLS
    ""
    CACHE PATH
    "A folder with CudaBudget's programs for this machine, for cross builds"
  )
  get_property(started GLOBAL PROPERTY _CUDA_BUDGET_TOOLS SET)
  if(started)
    return()
  endif()

  if(CUDA_BUDGET_HOST_TOOLS)
    set(tools "${CUDA_BUDGET_HOST_TOOLS}")
    if(EXISTS "${tools}/bin/cuda-budget")
      string(APPEND tools "/bin")
    endif()
  endif()
  get_filename_component(tools "${tools}" ABSOLUTE)
  execute_process(
    COMMAND "${tools}/cuda-budget-launcher" --version
    RESULT_VARIABLE failed
    OUTPUT_QUIET
    ERROR_QUIET
  )
  if(failed OR NOT EXISTS "${tools}/cuda-budget")
    message(
      FATAL_ERROR
      "CudaBudget's programs in ${tools} are missing or do not run on this machine. "
      "In a cross build, set CUDA_BUDGET_HOST_TOOLS to a copy that does."
    )
  endif()

  set(state "${CMAKE_BINARY_DIR}/CMakeFiles/cuda-budget")
  set_property(GLOBAL PROPERTY _CUDA_BUDGET_TOOLS "${tools}")
  set_property(GLOBAL PROPERTY _CUDA_BUDGET_STATE "${state}")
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

# With Celeritas's CudaRdcUtils, users name a library whose device link another target does.
function(_cuda_budget_linking_target result name)
  get_target_property(final "${name}" CUDA_RDC_FINAL_LIBRARY)
  set(${result} "${name}" PARENT_SCOPE)
  if(final AND TARGET "${final}")
    _cuda_budget_unalias(final "${final}")
    set(${result} "${final}" PARENT_SCOPE)
  endif()
endfunction()

function(_cuda_budget_finish)
  get_property(state GLOBAL PROPERTY _CUDA_BUDGET_STATE)
  get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(multi_config)
    set_property(GLOBAL PROPERTY _CUDA_BUDGET_CONFIGS ${CMAKE_CONFIGURATION_TYPES})
    set_property(GLOBAL PROPERTY _CUDA_BUDGET_PLANS "${state}/$<CONFIG>")
  else()
    set_property(GLOBAL PROPERTY _CUDA_BUDGET_CONFIGS single-config)
    set_property(GLOBAL PROPERTY _CUDA_BUDGET_PLANS "${state}/single-config")
  endif()
  get_property(injected GLOBAL PROPERTY _CUDA_BUDGET_INJECTED)
  if(injected)
    _cuda_budget_apply_defaults()
  endif()
  get_property(names GLOBAL PROPERTY _CUDA_BUDGET_NAMES)
  foreach(name IN LISTS names)
    _cuda_budget_settle_mode("${name}")
  endforeach()
  _cuda_budget_tell_what_is_configured("${names}")

  foreach(name IN LISTS names)
    _cuda_budget_linking_target(target "${name}")
    get_property(taken TARGET "${target}" PROPERTY _CUDA_BUDGET_PLAN SET)
    if(NOT taken)
      set_property(TARGET "${target}" PROPERTY _CUDA_BUDGET_PLAN "${name}")
    endif()
  endforeach()
  if("${names}" STREQUAL "")
    return()
  endif()
  _cuda_budget_list_shared_libraries()
  set(names_in_all "")
  foreach(name IN LISTS names)
    get_property(CUDA_BUDGET_MODE TARGET "${name}" PROPERTY _CUDA_BUDGET_MODE)
    _cuda_budget_linking_target(target "${name}")
    _cuda_budget_reached(reached "${target}" "${name}")
    set(libraries "")
    foreach(library IN LISTS reached)
      _cuda_budget_is_compiled(compiled "${library}")
      if(compiled)
        _cuda_budget_hook("${library}")
        list(APPEND libraries "${library}")
      endif()
    endforeach()
    _cuda_budget_is_in_all(in_all "${target}")
    if(in_all)
      list(APPEND names_in_all "${name}")
    endif()
    _cuda_budget_write_plan("${name}" "${target}" "${libraries}" ${in_all})
    _cuda_budget_add_check("${name}" "${target}" ${in_all})
  endforeach()
  _cuda_budget_add_summary("${names}" "${names_in_all}")
endfunction()
