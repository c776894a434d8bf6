# Which targets may feed which. It errs towards too many: what counts is taken from the real link commands.

function(_cuda_budget_unalias result target)
  get_target_property(real "${target}" ALIASED_TARGET)
  if(NOT real)
    set(real "${target}")
  endif()
  set(${result} "${real}" PARENT_SCOPE)
endfunction()

# Every target that is named in the properties by which code reaches a link, in generator expressions too.
function(_cuda_budget_direct_inputs result target)
  get_property(known GLOBAL PROPERTY "_CUDA_BUDGET_INPUTS_${target}" SET)
  if(NOT known)
    set(text "")
    foreach(
      property
      IN
      ITEMS
        LINK_LIBRARIES
        INTERFACE_LINK_LIBRARIES
        INTERFACE_LINK_LIBRARIES_DIRECT
        CUDA_RDC_STATIC_LIBRARY
        CUDA_RDC_OBJECT_LIBRARY
    )
      get_property(value TARGET "${target}" PROPERTY ${property})
      string(APPEND text ";${value}")
    endforeach()
    foreach(property IN ITEMS SOURCES INTERFACE_SOURCES LINK_OPTIONS INTERFACE_LINK_OPTIONS)
      get_property(value TARGET "${target}" PROPERTY ${property})
      string(REGEX MATCHALL "\\$<TARGET_[A-Z_]+:[^>]+" named "${value}")
      string(APPEND text ";${named}")
    endforeach()
    string(REGEX MATCHALL "[A-Za-z0-9_.+-]+(::[A-Za-z0-9_.+-]+)*" words "${text}")
    set(inputs "")
    foreach(word IN LISTS words)
      if(TARGET "${word}")
        _cuda_budget_unalias(input "${word}")
        list(APPEND inputs "${input}")
      endif()
    endforeach()
    list(REMOVE_DUPLICATES inputs)
    set_property(GLOBAL PROPERTY "_CUDA_BUDGET_INPUTS_${target}" "${inputs}")
  endif()
  get_property(inputs GLOBAL PROPERTY "_CUDA_BUDGET_INPUTS_${target}")
  set(${result} "${inputs}" PARENT_SCOPE)
endfunction()

function(_cuda_budget_is_compiled result target)
  get_target_property(type "${target}" TYPE)
  get_target_property(imported "${target}" IMPORTED)
  if(NOT imported AND type MATCHES "^(EXECUTABLE|(STATIC|SHARED|MODULE|OBJECT)_LIBRARY)$")
    set(${result} TRUE PARENT_SCOPE)
  else()
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# The given targets and all that they reach.
function(_cuda_budget_reached result)
  set(reached "")
  set(frontier ${ARGN})
  while(NOT "${frontier}" STREQUAL "")
    set(next "")
    foreach(target IN LISTS frontier)
      if(NOT DEFINED "seen ${target}")
        set("seen ${target}" TRUE)
        list(APPEND reached "${target}")
        _cuda_budget_direct_inputs(inputs "${target}")
        list(APPEND next ${inputs})
      endif()
    endforeach()
    set(frontier "${next}")
  endwhile()
  set(${result} "${reached}" PARENT_SCOPE)
endfunction()

function(_cuda_budget_all_targets result folder)
  get_property(targets DIRECTORY "${folder}" PROPERTY BUILDSYSTEM_TARGETS)
  get_property(subfolders DIRECTORY "${folder}" PROPERTY SUBDIRECTORIES)
  foreach(subfolder IN LISTS subfolders)
    _cuda_budget_all_targets(below "${subfolder}")
    list(APPEND targets ${below})
  endforeach()
  set(${result} "${targets}" PARENT_SCOPE)
endfunction()
