# The build rules that check targets, accept baselines and write the summary. src/gate/check.hpp says
# why they are as they are.

# Ninja runs the rule when a file has changed that the check named. Make would stop over an output that a
# POST_BUILD step has moved, and CMake 3.20 takes no $<CONFIG> in DEPFILE. There it runs in every build.
function(_cuda_budget_add_rule name built)
  if(
    CMAKE_GENERATOR MATCHES "Ninja"
    AND (CMAKE_VERSION VERSION_GREATER_EQUAL 3.21 OR NOT multi_config)
  )
    add_custom_command(
      OUTPUT "${plans}/${name}.stamp"
      COMMAND "${program}" gate check-and-stamp "${plans}/${name}.plan"
      DEPENDS "${plans}/${name}.plan" "${built}" "${program}"
      DEPFILE "${plans}/${name}.d"
      COMMENT "Checking the CUDA budget of ${name}"
      VERBATIM
    )
    add_custom_target(${name}_budget_check ALL DEPENDS "${plans}/${name}.stamp")
    set(stamp "${plans}/${name}.stamp" PARENT_SCOPE)
  else()
    if(NOT CMAKE_GENERATOR MATCHES "Ninja")
      set(built "")
    endif()
    add_custom_target(
      ${name}_budget_check
      ALL
      COMMAND "${program}" gate check "${plans}/${name}.plan"
      DEPENDS ${built}
      VERBATIM
    )
    set(stamp "" PARENT_SCOPE)
  endif()
  set_property(TARGET ${name}_budget_check PROPERTY _CUDA_BUDGET_OURS TRUE)
endfunction()

# Gives the target its rule, and sets <result> to the lines of its plan that go with that.
function(_cuda_budget_add_check result name target folder_targets)
  _cuda_budget_is_in_all(in_all "${target}")
  set(lines "in-all ${in_all}\n")
  get_target_property(type "${target}" TYPE)
  if(type STREQUAL "OBJECT_LIBRARY")
    _cuda_budget_add_rule("${name}" "$<TARGET_OBJECTS:${target}>")
  else()
    _cuda_budget_add_rule("${name}" "$<TARGET_FILE:${target}>")
    string(APPEND lines "file $<TARGET_FILE:${target}>\n")
  endif()
  # The rule names the objects, and depending on their target would build all that it links.
  _cuda_budget_is_built_alone(alone "${target}")
  if(NOT alone)
    add_dependencies(${name}_budget_check "${target}")
  endif()
  foreach(dependent IN LISTS folder_targets ITEMS cuda_budget)
    add_dependencies(${dependent} ${name}_budget_check)
  endforeach()

  get_property(baselines TARGET "${name}" PROPERTY _CUDA_BUDGET_HAS_BASELINE)
  if(in_all)
    set_property(GLOBAL APPEND PROPERTY _CUDA_BUDGET_STAMPS ${stamp})
    set_property(GLOBAL APPEND PROPERTY _CUDA_BUDGET_CHECKS_IN_ALL ${name}_budget_check)
    if(NOT stamp)
      set_property(GLOBAL PROPERTY _CUDA_BUDGET_ALWAYS_FINISHES TRUE)
    endif()
  else()
    _cuda_budget_exclusion(excluded "${target}")
    set_property(TARGET ${name}_budget_check PROPERTY EXCLUDE_FROM_ALL "${excluded}")
    # A target's last command judges no baseline, and does not run if nothing is linked again.
    get_property(skips_relinks TARGET "${target}" PROPERTY LINK_DEPENDS_NO_SHARED)
    if(baselines OR skips_relinks OR NOT hooks)
      _cuda_budget_may_be_in_all(possible "${target}")
      if(possible)
        string(APPEND lines "checked-if-built 1\n")
        set_property(GLOBAL PROPERTY _CUDA_BUDGET_ALWAYS_FINISHES TRUE)
        set_property(GLOBAL PROPERTY _CUDA_BUDGET_FINISHES_AFTER_ALL TRUE)
      endif()
    endif()
  endif()
  set(${result} "${lines}" PARENT_SCOPE)

  if(baselines)
    add_custom_target(
      ${name}_budget_accept
      COMMAND "${program}" gate accept "${plans}/${name}.plan"
      VERBATIM
    )
    add_dependencies(${name}_budget_accept "${target}")
    if(NOT TARGET cuda_budget_accept)
      add_custom_target(cuda_budget_accept)
    endif()
    # A project's excluded targets need not even compile, so only those with a call of their own count.
    get_property(injected TARGET "${name}" PROPERTY _CUDA_BUDGET_COVERAGE SET)
    if(in_all OR NOT injected)
      add_dependencies(cuda_budget_accept ${name}_budget_accept)
    endif()
  endif()
endfunction()

function(_cuda_budget_add_last_step)
  get_property(earlier GLOBAL PROPERTY _CUDA_BUDGET_CHECKS_IN_ALL)
  get_property(after_all GLOBAL PROPERTY _CUDA_BUDGET_FINISHES_AFTER_ALL)
  if(after_all)
    _cuda_budget_roots_of_all(roots)
    list(APPEND earlier ${roots})
  endif()
  get_property(always GLOBAL PROPERTY _CUDA_BUDGET_ALWAYS_FINISHES)
  if(always)
    add_custom_target(cuda_budget_summary ALL COMMAND "${program}" gate finish "${plans}" VERBATIM)
  else()
    get_property(stamps GLOBAL PROPERTY _CUDA_BUDGET_STAMPS)
    add_custom_command(
      OUTPUT "${plans}/summary.done"
      COMMAND "${program}" gate finish "${plans}"
      DEPENDS ${stamps}
      COMMENT "Writing cuda-budget/index.html"
      VERBATIM
    )
    add_custom_target(cuda_budget_summary ALL DEPENDS "${plans}/summary.done")
  endif()
  if(NOT "${earlier}" STREQUAL "")
    add_dependencies(cuda_budget_summary ${earlier})
  endif()
endfunction()
