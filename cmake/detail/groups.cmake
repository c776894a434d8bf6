# An executable with fixed limits and no baseline is judged in full by its link, and a change in its limits
# makes it link again. A rule has to catch only what that misses, such as a new shared library. A rule costs
# CMake a third as much as a whole target does, so the executables of one directory share one.

# Sets <result> to the target's group, if it can be in one. Make runs every check in every build anyway.
function(_cuda_budget_group_of result target mode folder_targets)
  get_target_property(type "${target}" TYPE)
  _cuda_budget_exclusion(excluded "${target}")
  get_property(skips_relinks TARGET "${target}" PROPERTY LINK_DEPENDS_NO_SHARED)
  if(
    skips_relinks
    OR NOT hooks
    OR NOT "${type} ${mode} ${excluded} ${CMAKE_GENERATOR}" MATCHES "^EXECUTABLE ERROR 0 Ninja"
  )
    return()
  elseif(EXISTS "${CMAKE_BINARY_DIR}/cuda-budget" AND NOT EXISTS "${state}/plans.txt")
    return() # After `cmake --fresh`, nothing tells which limits an executable that is there has passed.
  endif()
  string(MD5 id "${folder_targets}")
  string(SUBSTRING "${id}" 0 8 id)
  set(group cuda_budget_group_${id})
  set_property(GLOBAL APPEND PROPERTY _CUDA_BUDGET_GROUPS ${group})
  set_property(GLOBAL PROPERTY _CUDA_BUDGET_FOLDERS_OF_${group} "${folder_targets}")
  set("${result}" ${group} PARENT_SCOPE)
endfunction()

function(_cuda_budget_add_group_rules)
  get_property(groups GLOBAL PROPERTY _CUDA_BUDGET_GROUPS)
  list(REMOVE_DUPLICATES groups)
  foreach(group IN LISTS groups)
    get_property(members GLOBAL PROPERTY _CUDA_BUDGET_IN_${group})
    if("${members}" STREQUAL "")
      continue()
    endif()
    list(JOIN members "\n" listing)
    file(GENERATE OUTPUT "${plans}/${group}.group" CONTENT "${listing}\n")
    _cuda_budget_depfile(depfile ${group} ${has_shared_libraries})
    add_custom_command(
      OUTPUT "${plans}/${group}.stamp"
      COMMAND "${program}" gate check-group "${plans}/${group}.group"
      DEPENDS "${plans}/${group}.group" ${members} "${program}" ${depfile}
      COMMENT "Checking CUDA budgets"
      VERBATIM
    )
    add_custom_target(${group} ALL DEPENDS "${plans}/${group}.stamp")
    get_property(folder_targets GLOBAL PROPERTY _CUDA_BUDGET_FOLDERS_OF_${group})
    foreach(dependent IN LISTS folder_targets ITEMS cuda_budget)
      add_dependencies(${dependent} ${group})
    endforeach()
    set_property(GLOBAL APPEND PROPERTY _CUDA_BUDGET_STAMPS "${plans}/${group}.stamp")
    set_property(GLOBAL APPEND PROPERTY _CUDA_BUDGET_CHECKS_IN_ALL ${group})
  endforeach()
endfunction()
