# CUDA_BUDGET_HOOKS=OFF: no launcher watches the build, and each check reads the built files alone.

# Sets <result> to why this build can have no launchers, or to nothing.
function(_cuda_budget_obstacle_to_hooks result)
  set(obstacle "")
  if(NOT CMAKE_GENERATOR MATCHES "^(Ninja|Ninja Multi-Config|Unix Makefiles)$")
    set(obstacle "the generator \"${CMAKE_GENERATOR}\" ignores launchers")
  elseif(CMAKE_HOST_WIN32)
    set(obstacle "there is no launcher for Windows")
  endif()
  set(${result} "${obstacle}" PARENT_SCOPE)
endfunction()

function(_cuda_budget_declare_hooks_option)
  _cuda_budget_obstacle_to_hooks(obstacle)
  set(default ON)
  if(obstacle)
    set(default OFF)
  endif()
  if(NOT DEFINED CUDA_BUDGET_HOOKS)
    set(CUDA_BUDGET_HOOKS ${default} CACHE BOOL "Watch compiles and links through a launcher")
  endif()
endfunction()

# Sets the global property _CUDA_BUDGET_HOOKS. Targets share libraries, so the first call decides for all.
function(_cuda_budget_settle_hooks)
  get_property(settled GLOBAL PROPERTY _CUDA_BUDGET_HOOKS SET)
  if(settled)
    return()
  endif()
  _cuda_budget_obstacle_to_hooks(obstacle)
  string(TOUPPER "${CUDA_BUDGET_MODE}" mode)
  if(CUDA_BUDGET_HOOKS AND NOT obstacle)
    set_property(GLOBAL PROPERTY _CUDA_BUDGET_HOOKS 1)
    return()
  endif()
  set_property(GLOBAL PROPERTY _CUDA_BUDGET_HOOKS 0)
  if(mode STREQUAL "OFF")
    return()
  elseif(CUDA_BUDGET_HOOKS)
    message(
      FATAL_ERROR
      "CUDA_BUDGET_HOOKS is ON, but ${obstacle}. Set it to OFF, which checks the built files alone."
    )
  endif()
  message(
    STATUS
    "CudaBudget: CUDA_BUDGET_HOOKS is OFF, so only built files are checked. It will not explain a "
    "failed compile or link, try fixes, or see ptxas's warnings. Source lines need -lineinfo, and "
    "spills need CUDA 12.9."
  )
  if(CMAKE_HOST_WIN32 AND NOT _CUDA_BUDGET_SAID_UNTESTED)
    set(_CUDA_BUDGET_SAID_UNTESTED TRUE CACHE INTERNAL "")
    message(
      NOTICE
      "CudaBudget: this CMake package is untested on Windows. To see that it guards your build, "
      "set a limit too low once."
    )
  endif()
endfunction()

# Has the target's own build check its limits. CMake allows that only from the target's directory.
function(_cuda_budget_check_after_link name)
  get_property(folder TARGET "${name}" PROPERTY SOURCE_DIR)
  get_property(type TARGET "${name}" PROPERTY TYPE)
  get_property(final TARGET "${name}" PROPERTY CUDA_RDC_FINAL_LIBRARY)
  get_property(done TARGET "${name}" PROPERTY _CUDA_BUDGET_AFTER_LINK)
  if(
    done
    OR final
    OR type STREQUAL "OBJECT_LIBRARY"
    OR NOT folder STREQUAL CMAKE_CURRENT_SOURCE_DIR
  )
    return()
  endif()
  get_property(program GLOBAL PROPERTY _CUDA_BUDGET_PROGRAM)
  get_property(plans GLOBAL PROPERTY _CUDA_BUDGET_PLANS)
  set_property(TARGET "${name}" PROPERTY _CUDA_BUDGET_AFTER_LINK TRUE)
  add_custom_command(
    TARGET "${name}"
    POST_BUILD
    COMMAND "${program}" gate check-linked "${plans}/${name}.plan"
    VERBATIM
  )
endfunction()
