include_guard(GLOBAL)
cmake_policy(VERSION 3.20...4.4)

include("${CMAKE_CURRENT_LIST_DIR}/detail/calls.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/clang.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/default_build.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/defaults.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/finish.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/folder_builds.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/graph.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/hooks.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/mode.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/plan.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/start.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/steps.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/validate.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/without_hooks.cmake")

#[[
Fails the build of <target> when its device code passes a limit.

  cuda_budget(<target>
              [CMEM <size>] [GMEM <size>] [REGS <n>] [SMEM <size>] [STACK <size>] [SPILLS <size>]
              [PARAMS <size>] [LITERALS <size>] [THREADS <n>] [OCCUPANCY <p>%] [DYNAMIC_SMEM <size>]
              [CODE <size>] [FATBIN <size>]
              [RUNS_ON <arch>...] [KERNELS <glob>...] [ARCHS <arch>...] [WARN_AT <p>%] [WARN_ONLY]
              [EXEMPT] [BASELINE <file> [GUARD <resource>...] [NO_NEW]
                                        [TOLERANCE <p>%|<resource>:<amount>...] ])

It may be called several times for one target; a later rule wins where it matches. With no limits it
only reports, and explains the toolchain's errors. docs/reference/cmake.md is the full reference.
]]
function(cuda_budget target)
  if(NOT TARGET "${target}")
    message(
      FATAL_ERROR
      "cuda_budget(): there is no target \"${target}\". Call it after add_executable() or add_library()."
    )
  endif()
  get_target_property(name "${target}" NAME) # It may be an alias.
  get_target_property(type "${name}" TYPE)
  get_target_property(imported "${name}" IMPORTED)
  if(imported OR NOT type MATCHES "^(EXECUTABLE|(STATIC|SHARED|MODULE|OBJECT)_LIBRARY)$")
    message(
      FATAL_ERROR
      "cuda_budget(): \"${target}\" is not compiled by this project. Put the budget on a target that links it."
    )
  endif()
  # To ask the program takes as long as CMake needs for a whole target. So a rule that differs from a
  # good one only in its numbers is checked at the end of configuring, with all others of that kind.
  string(REGEX REPLACE "[0-9]+" "0" form "${ARGN}")
  get_property(is_known GLOBAL PROPERTY "_CUDA_BUDGET_ONLY_LIMITS ${form}")
  if(NOT is_known)
    _cuda_budget_ask_about_rule(problem baseline "${ARGN}")
    if(problem)
      message(FATAL_ERROR "cuda_budget(${target}): ${problem}")
    elseif(baseline STREQUAL "")
      set_property(GLOBAL PROPERTY "_CUDA_BUDGET_ONLY_LIMITS ${form}" TRUE)
    else()
      set_property(TARGET "${name}" PROPERTY _CUDA_BUDGET_HAS_BASELINE TRUE)
    endif()
  endif()
  get_property(has_joined DIRECTORY PROPERTY _CUDA_BUDGET_FOLDER_TARGET SET)
  if(NOT has_joined)
    _cuda_budget_require_support("${CMAKE_CUDA_COMPILER_ID}")
    _cuda_budget_join_folders_build()
    _cuda_budget_settle_hooks()
  endif()
  get_property(hooks GLOBAL PROPERTY _CUDA_BUDGET_HOOKS)
  if(NOT hooks)
    _cuda_budget_check_after_link("${name}")
  endif()

  # The work waits until the end of configuring, when every library is known.
  _cuda_budget_note_call("${name}" "${ARGV}" "${ARGN}")
endfunction()
