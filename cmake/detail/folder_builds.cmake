# Makes a subdirectory's own `all` lead to the checks of the budgets that are set in it.

# A target can be added only to the directory that is being read, so the first budget there adds one.
function(_cuda_budget_join_folders_build)
  set(folder_target "")
  if(NOT CMAKE_CURRENT_BINARY_DIR STREQUAL CMAKE_BINARY_DIR)
    file(RELATIVE_PATH place "${CMAKE_BINARY_DIR}" "${CMAKE_CURRENT_BINARY_DIR}")
    string(MD5 id "${place}")
    string(SUBSTRING "${id}" 0 8 id)
    set(folder_target cuda_budget_in_${id})
    add_custom_target(${folder_target} ALL)
    set_property(TARGET ${folder_target} PROPERTY _CUDA_BUDGET_OURS TRUE)
    set_property(
      GLOBAL
      APPEND
      PROPERTY "_CUDA_BUDGET_FOLDER_TARGETS ${CMAKE_CURRENT_SOURCE_DIR}" ${folder_target}
    )
  endif()
  set_property(DIRECTORY PROPERTY _CUDA_BUDGET_FOLDER_TARGET "${folder_target}")
endfunction()

# Sets <result> to those of the calls' directories whose `all` builds the target.
function(_cuda_budget_folder_targets result scopes defined_in target)
  get_target_property(folder "${target}" SOURCE_DIR)
  get_property(excluded_itself TARGET "${target}" PROPERTY EXCLUDE_FROM_ALL)
  _cuda_budget_exclusion(excluded "${target}")
  set(found "")
  foreach(scope IN LISTS scopes)
    string(REGEX MATCH "@(.*)" scope "${scope}")
    set(called_in "${CMAKE_MATCH_1}")
    cmake_path(IS_PREFIX called_in "${defined_in}" is_below)
    # An excluded directory's own `all` still builds what is defined in it.
    if(is_below AND (excluded STREQUAL "0" OR (NOT excluded_itself AND folder STREQUAL called_in)))
      get_property(folder_targets GLOBAL PROPERTY "_CUDA_BUDGET_FOLDER_TARGETS ${called_in}")
      list(APPEND found ${folder_targets})
    endif()
  endforeach()
  list(REMOVE_DUPLICATES found)
  set("${result}" "${found}" PARENT_SCOPE)
endfunction()
