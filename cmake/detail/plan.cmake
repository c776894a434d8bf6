# A plan is all that the gate needs to know of one target: one line for each fact, read by
# src/gate/plan.cpp. CMake rewrites it only when it changes, so the build can depend on it.

# The lines that all targets of a directory share.
function(_cuda_budget_plan_of_folder result folder)
  get_directory_property(nvcc DIRECTORY "${folder}" DEFINITION CMAKE_CUDA_COMPILER)
  get_directory_property(seconds DIRECTORY "${folder}" DEFINITION CUDA_BUDGET_PROBE_SECONDS)
  if(NOT seconds MATCHES "^[0-9]*$")
    message(
      FATAL_ERROR
      "CUDA_BUDGET_PROBE_SECONDS takes a whole number of seconds, not \"${seconds}\""
    )
  endif()
  set(
    text
    "source ${CMAKE_SOURCE_DIR}\nbuild ${CMAKE_BINARY_DIR}\nnvcc ${nvcc}\nprobe-seconds ${seconds}\n"
  )
  if(multi_config)
    string(APPEND text "config $<CONFIG>\n")
  endif()
  if(NOT hooks)
    string(APPEND text "hooks 0\n")
  endif()
  get_directory_property(vendored DIRECTORY "${folder}" DEFINITION CUDA_BUDGET_VENDORED)
  foreach(each IN LISTS vendored)
    string(APPEND text "vendored ${each}\n")
  endforeach()
  if(NOT CUDA_BUDGET_PROBE)
    string(APPEND text "probe 0\n")
  endif()
  set("${result}" "${text}" PARENT_SCOPE)
endfunction()

function(_cuda_budget_plan_of_libraries result libraries)
  set(text "")
  foreach(library IN LISTS libraries)
    string(
      APPEND text
      "library ${library}\nobject $<JOIN:$<TARGET_OBJECTS:${library}>,\nobject >\n"
    )
  endforeach()
  set("${result}" "${text}" PARENT_SCOPE)
endfunction()

# A link may name one of these in any way at all, so the program is told of every one.
function(_cuda_budget_list_shared_libraries)
  _cuda_budget_all_targets(targets "${CMAKE_SOURCE_DIR}")
  set(text "")
  foreach(target IN LISTS targets)
    get_target_property(type "${target}" TYPE)
    if(type MATCHES "^(SHARED|MODULE)_LIBRARY$")
      string(APPEND text "${target} $<TARGET_FILE:${target}>\n")
    endif()
  endforeach()
  file(GENERATE OUTPUT "${plans}/shared-libraries.txt" CONTENT "${text}")
endfunction()

# Lets the program check the numbers in the rules, and remove what the new rules have outdated.
# src/gate/after_configure.cpp reads the file.
function(_cuda_budget_tell_what_is_configured)
  set(configs single-config)
  if(multi_config)
    set(configs ${CMAKE_CONFIGURATION_TYPES})
  endif()
  get_property(targets GLOBAL PROPERTY _CUDA_BUDGET_CONFIGURED)
  file(WRITE "${state}/configured.txt" "${configs}\n${targets}")
  execute_process(COMMAND "${program}" gate configured "${state}" RESULT_VARIABLE failed)
  if(failed)
    message(FATAL_ERROR "CudaBudget could not finish configuring, for the reason above.")
  endif()
endfunction()
