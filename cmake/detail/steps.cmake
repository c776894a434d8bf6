# The build rules that check targets, accept baselines and write the summary.

# A build cannot depend on a file that does not exist. Until every baseline does, and for one whose
# name is a generator expression, the check runs on every build.
function(_cuda_budget_baseline_dependencies result name)
  get_property(state GLOBAL PROPERTY _CUDA_BUDGET_STATE)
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

# A target can be added only to the directory that is being read. So each directory that sets a budget
# gets one now, by which its own `all` will lead to the checks.
function(_cuda_budget_join_folders_build name)
  get_target_property(folder "${name}" SOURCE_DIR)
  cmake_path(IS_PREFIX CMAKE_CURRENT_SOURCE_DIR "${folder}" is_below)
  if(CMAKE_CURRENT_BINARY_DIR STREQUAL CMAKE_BINARY_DIR OR NOT is_below)
    return()
  endif()
  file(RELATIVE_PATH place "${CMAKE_BINARY_DIR}" "${CMAKE_CURRENT_BINARY_DIR}")
  string(MD5 id "${place}")
  string(SUBSTRING "${id}" 0 8 id)
  if(NOT TARGET cuda_budget_in_${id})
    add_custom_target(cuda_budget_in_${id} ALL)
    set_property(TARGET cuda_budget_in_${id} PROPERTY _CUDA_BUDGET_OURS TRUE)
  endif()
  set_property(TARGET "${name}" APPEND PROPERTY _CUDA_BUDGET_FOLDER_TARGETS cuda_budget_in_${id})
endfunction()

function(_cuda_budget_add_to_folders_builds name target)
  get_property(folder_targets TARGET "${name}" PROPERTY _CUDA_BUDGET_FOLDER_TARGETS)
  if(NOT folder_targets)
    return()
  endif()
  get_target_property(folder "${target}" SOURCE_DIR)
  get_property(excluded_itself TARGET "${target}" PROPERTY EXCLUDE_FROM_ALL)
  _cuda_budget_exclusion(excluded "${target}")
  foreach(folder_target IN LISTS folder_targets)
    # An excluded directory's own `all` still builds what is defined in it.
    get_target_property(its_folder "${folder_target}" SOURCE_DIR)
    if(excluded STREQUAL "0" OR (NOT excluded_itself AND folder STREQUAL its_folder))
      add_dependencies(${folder_target} ${name}_budget_check)
    endif()
  endforeach()
endfunction()

# Ninja runs the check when a file that it depends on has changed.
function(_cuda_budget_add_stamp_rule name target baselines)
  get_property(tools GLOBAL PROPERTY _CUDA_BUDGET_TOOLS)
  get_property(plans GLOBAL PROPERTY _CUDA_BUDGET_PLANS)
  get_property(has_shared_libraries GLOBAL PROPERTY _CUDA_BUDGET_HAS_SHARED_LIBRARIES)
  get_target_property(type "${target}" TYPE)
  if(type STREQUAL "OBJECT_LIBRARY")
    set(built "$<TARGET_OBJECTS:${target}>")
  else()
    set(built "$<TARGET_FILE:${target}>")
  endif()
  # Only the check finds out which shared libraries were linked. CMake 3.20 takes no $<CONFIG> here.
  set(depfile "")
  set(baseline_files "")
  set(takes_depfile FALSE)
  if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.21 OR NOT plans MATCHES "\\$<")
    set(takes_depfile TRUE)
  endif()
  # It also finds out whether an injected target has device code, and so a baseline, at all.
  get_property(injected TARGET "${name}" PROPERTY _CUDA_BUDGET_COVERAGE SET)
  if(takes_depfile AND injected AND NOT baselines STREQUAL "")
    set(depfile DEPFILE "${plans}/${name}.d")
  else()
    _cuda_budget_baseline_dependencies(baseline_files "${name}")
  endif()
  if(takes_depfile AND has_shared_libraries AND NOT type MATCHES "STATIC|OBJECT")
    set(depfile DEPFILE "${plans}/${name}.d")
  endif()
  add_custom_command(
    OUTPUT "${plans}/${name}.stamp"
    COMMAND "${tools}/cuda-budget" gate check "${plans}/${name}.plan"
    DEPENDS "${plans}/${name}.plan" "${built}" "${tools}/cuda-budget" ${baseline_files} ${depfile}
    COMMENT "Checking the CUDA budget of ${name}"
    VERBATIM
  )
  add_custom_target(${name}_budget_check ALL DEPENDS "${plans}/${name}.stamp")
endfunction()

# The launcher judges no baseline, and sees nothing where a link is spared. But a rule that depends on
# an excluded target would build it. So this step follows all that may have, and checks it if one did.
function(_cuda_budget_add_check_if_built name target)
  get_property(tools GLOBAL PROPERTY _CUDA_BUDGET_TOOLS)
  get_property(plans GLOBAL PROPERTY _CUDA_BUDGET_PLANS)
  _cuda_budget_roots_that_may_build(roots "${target}")
  if(NOT "${roots}" STREQUAL "")
    add_custom_target(
      ${name}_budget_check_if_built
      ALL
      COMMAND "${tools}/cuda-budget" gate check-if-built "${plans}/${name}.plan"
      VERBATIM
    )
    set_property(TARGET ${name}_budget_check_if_built PROPERTY _CUDA_BUDGET_OURS TRUE)
    add_dependencies(${name}_budget_check_if_built ${roots})
  endif()
endfunction()

function(_cuda_budget_add_check name target in_all)
  get_property(tools GLOBAL PROPERTY _CUDA_BUDGET_TOOLS)
  get_property(plans GLOBAL PROPERTY _CUDA_BUDGET_PLANS)
  get_property(baselines TARGET "${name}" PROPERTY _CUDA_BUDGET_BASELINES)
  if(CMAKE_GENERATOR MATCHES "Ninja")
    _cuda_budget_add_stamp_rule("${name}" "${target}" "${baselines}")
  else()
    # Make would stop over an output that a POST_BUILD step has moved, so the program looks for changes.
    add_custom_target(
      ${name}_budget_check
      ALL
      COMMAND "${tools}/cuda-budget" gate check-always "${plans}/${name}.plan"
      VERBATIM
    )
  endif()
  # The stamp names the objects, and depending on their target would build all that it links.
  _cuda_budget_is_built_alone(alone "${target}")
  if(NOT alone)
    add_dependencies(${name}_budget_check "${target}")
  endif()
  set_property(TARGET ${name}_budget_check PROPERTY _CUDA_BUDGET_OURS TRUE)
  _cuda_budget_add_to_folders_builds("${name}" "${target}")
  if(NOT in_all)
    _cuda_budget_exclusion(excluded "${target}")
    set_property(TARGET ${name}_budget_check PROPERTY EXCLUDE_FROM_ALL "${excluded}")
    get_property(skips_relinks TARGET "${target}" PROPERTY LINK_DEPENDS_NO_SHARED)
    if(baselines OR skips_relinks)
      _cuda_budget_add_check_if_built("${name}" "${target}")
    endif()
  endif()

  if(baselines)
    add_custom_target(
      ${name}_budget_accept
      COMMAND "${tools}/cuda-budget" gate accept "${plans}/${name}.plan"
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

function(_cuda_budget_add_summary names names_in_all)
  get_property(tools GLOBAL PROPERTY _CUDA_BUDGET_TOOLS)
  get_property(state GLOBAL PROPERTY _CUDA_BUDGET_STATE)
  get_property(plans GLOBAL PROPERTY _CUDA_BUDGET_PLANS)
  set(stamps "")
  foreach(name IN LISTS names_in_all)
    list(APPEND stamps "${plans}/${name}.stamp")
  endforeach()
  add_custom_command(
    OUTPUT "${plans}/summary.done"
    COMMAND "${tools}/cuda-budget" gate summary "${plans}"
    DEPENDS ${stamps} "${state}/plans.txt"
    COMMENT "Writing cuda-budget/index.html"
    VERBATIM
  )
  add_custom_target(cuda_budget_summary ALL DEPENDS "${plans}/summary.done")
  add_custom_target(
    cuda_budget
    COMMAND "${tools}/cuda-budget" gate refresh "${plans}"
    COMMENT "Checking all CUDA budgets"
    VERBATIM
  )
  foreach(name IN LISTS names)
    add_dependencies(cuda_budget ${name}_budget_check)
  endforeach()
  foreach(name IN LISTS names_in_all)
    add_dependencies(cuda_budget_summary ${name}_budget_check)
  endforeach()
endfunction()
