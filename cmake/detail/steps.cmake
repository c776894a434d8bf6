# The build rules that check targets, accept baselines and write the summary.

# A build cannot depend on a file that does not exist. Until every baseline does, and for one whose
# name is a generator expression, the check runs on every build.
function(_cuda_budget_baseline_dependencies result name)
  get_property(baselines TARGET "${name}" PROPERTY _CUDA_BUDGET_BASELINES)
  set(dependencies "")
  foreach(baseline IN LISTS baselines)
    if(EXISTS "${baseline}")
      # If it is deleted, CMake runs again before the build can miss it.
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${baseline}")
      list(APPEND dependencies "${baseline}")
    elseif(NOT "${state}/${name}.always" IN_LIST dependencies)
      file(TOUCH "${state}/baselines.marker")
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${state}/baselines.marker")
      add_custom_command(
        OUTPUT "${state}/${name}.always"
        COMMAND "${CMAKE_COMMAND}" -E true
        COMMENT ""
        VERBATIM
      )
      set_source_files_properties("${state}/${name}.always" PROPERTIES SYMBOLIC TRUE)
      list(APPEND dependencies "${state}/${name}.always")
    endif()
  endforeach()
  set(${result} "${dependencies}" PARENT_SCOPE)
endfunction()

# Sets <result> to the arguments that let a check name more files that it depends on, if it has to and can.
# CMake 3.20 takes no $<CONFIG> there.
function(_cuda_budget_depfile result name wanted)
  set(${result} "" PARENT_SCOPE)
  if(wanted AND (CMAKE_VERSION VERSION_GREATER_EQUAL 3.21 OR NOT multi_config))
    set(${result} DEPFILE "${plans}/${name}.d" PARENT_SCOPE)
  endif()
endfunction()

# Ninja runs the check when a file that it depends on has changed.
function(_cuda_budget_add_stamp_rule name target baselines)
  get_target_property(type "${target}" TYPE)
  if(type STREQUAL "OBJECT_LIBRARY")
    set(built "$<TARGET_OBJECTS:${target}>")
  else()
    set(built "$<TARGET_FILE:${target}>")
  endif()
  # Only the check finds out whether an injected target has device code, and so a baseline, at all.
  get_property(injected TARGET "${name}" PROPERTY _CUDA_BUDGET_COVERAGE SET)
  set(depfile "")
  set(baseline_files "")
  if(NOT baselines STREQUAL "")
    _cuda_budget_depfile(depfile "${name}" ${injected})
  endif()
  if(NOT depfile)
    _cuda_budget_baseline_dependencies(baseline_files "${name}")
  endif()
  # It also finds out which shared libraries were linked.
  if(NOT depfile AND NOT type MATCHES "STATIC|OBJECT")
    _cuda_budget_depfile(depfile "${name}" ${has_shared_libraries})
  endif()
  add_custom_command(
    OUTPUT "${plans}/${name}.stamp"
    COMMAND "${program}" gate check "${plans}/${name}.plan"
    DEPENDS "${plans}/${name}.plan" "${built}" "${program}" ${baseline_files} ${depfile}
    COMMENT "Checking the CUDA budget of ${name}"
    VERBATIM
  )
  add_custom_target(${name}_budget_check ALL DEPENDS "${plans}/${name}.stamp")
endfunction()

# The launcher judges no baseline, and sees nothing where a link is spared. But a rule that depends on
# an excluded target would build it. So this step follows all that may have, and checks it if one did.
function(_cuda_budget_add_check_if_built name target)
  _cuda_budget_roots_that_may_build(roots "${target}")
  if(NOT "${roots}" STREQUAL "")
    add_custom_target(
      ${name}_budget_check_if_built
      ALL
      COMMAND "${program}" gate check-if-built "${plans}/${name}.plan"
      VERBATIM
    )
    set_property(TARGET ${name}_budget_check_if_built PROPERTY _CUDA_BUDGET_OURS TRUE)
    add_dependencies(${name}_budget_check_if_built ${roots})
  endif()
endfunction()

# Gives the target a check of its own, and sets <result> to the lines of its plan that go with that.
function(_cuda_budget_add_check result name target folder_targets)
  _cuda_budget_is_in_all(in_all "${target}")
  get_target_property(type "${target}" TYPE)
  if(type STREQUAL "OBJECT_LIBRARY")
    set(${result} "in-all ${in_all}\n" PARENT_SCOPE)
  else()
    set(${result} "in-all ${in_all}\nfile $<TARGET_FILE:${target}>\n" PARENT_SCOPE)
  endif()
  get_property(baselines TARGET "${name}" PROPERTY _CUDA_BUDGET_BASELINES)
  if(CMAKE_GENERATOR MATCHES "Ninja")
    _cuda_budget_add_stamp_rule("${name}" "${target}" "${baselines}")
  else()
    # Make would stop over an output that a POST_BUILD step has moved, so the program looks for changes.
    add_custom_target(
      ${name}_budget_check
      ALL
      COMMAND "${program}" gate check-always "${plans}/${name}.plan"
      VERBATIM
    )
  endif()
  # The stamp names the objects, and depending on their target would build all that it links.
  _cuda_budget_is_built_alone(alone "${target}")
  if(NOT alone)
    add_dependencies(${name}_budget_check "${target}")
  endif()
  set_property(TARGET ${name}_budget_check PROPERTY _CUDA_BUDGET_OURS TRUE)
  foreach(dependent IN LISTS folder_targets ITEMS cuda_budget)
    add_dependencies(${dependent} ${name}_budget_check)
  endforeach()
  if(in_all)
    set_property(GLOBAL APPEND PROPERTY _CUDA_BUDGET_STAMPS "${plans}/${name}.stamp")
    set_property(GLOBAL APPEND PROPERTY _CUDA_BUDGET_CHECKS_IN_ALL ${name}_budget_check)
  else()
    _cuda_budget_exclusion(excluded "${target}")
    set_property(TARGET ${name}_budget_check PROPERTY EXCLUDE_FROM_ALL "${excluded}")
    get_property(skips_relinks TARGET "${target}" PROPERTY LINK_DEPENDS_NO_SHARED)
    if(baselines OR skips_relinks OR NOT hooks)
      _cuda_budget_add_check_if_built("${name}" "${target}")
    endif()
  endif()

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

function(_cuda_budget_add_summary)
  get_property(stamps GLOBAL PROPERTY _CUDA_BUDGET_STAMPS)
  get_property(checks GLOBAL PROPERTY _CUDA_BUDGET_CHECKS_IN_ALL)
  add_custom_command(
    OUTPUT "${plans}/summary.done"
    COMMAND "${program}" gate summary "${plans}"
    DEPENDS ${stamps} "${state}/plans.txt"
    COMMENT "Writing cuda-budget/index.html"
    VERBATIM
  )
  add_custom_target(cuda_budget_summary ALL DEPENDS "${plans}/summary.done")
  if(NOT "${checks}" STREQUAL "")
    add_dependencies(cuda_budget_summary ${checks})
  endif()
endfunction()
