# A plan is all that the gate needs to know of one target: one line for each fact, read by
# src/state/plan.cpp. CMake rewrites it only when it changes, so the build can depend on it.

function(
  _cuda_budget_add_call
  name
  file
  folder
  written
  arguments
)
  get_property(has_calls TARGET "${name}" PROPERTY _CUDA_BUDGET_CALLS SET)
  if(NOT has_calls)
    set_property(GLOBAL APPEND PROPERTY _CUDA_BUDGET_NAMES "${name}")
  endif()
  if(NOT arguments STREQUAL "")
    string(APPEND written ";${arguments}")
  endif()
  string(REPLACE "$<" "$ <" written "${written}")
  set(
    lines
    "call ${file}\ncall-folder ${folder}\ncall-written ${written}\ncall-arguments ${arguments}\n"
  )
  get_property(calls TARGET "${name}" PROPERTY _CUDA_BUDGET_CALLS)
  if(file STREQUAL "") # The defaults come first, so that every call overrides them.
    string(PREPEND calls "${lines}")
  else()
    string(APPEND calls "${lines}")
  endif()
  set_property(TARGET "${name}" PROPERTY _CUDA_BUDGET_CALLS "${calls}")
  set_property(TARGET "${name}" APPEND_STRING PROPERTY _CUDA_BUDGET_RULES "rule ${arguments}\n")

  _cuda_budget_ask_about_rule(problem baseline "${arguments}")
  if(NOT baseline STREQUAL "")
    if(NOT baseline MATCHES "\\$<")
      get_filename_component(baseline "${baseline}" ABSOLUTE BASE_DIR "${folder}")
    endif()
    set_property(TARGET "${name}" APPEND PROPERTY _CUDA_BUDGET_BASELINES "${baseline}")
  endif()
endfunction()

function(_cuda_budget_write_plan name target libraries in_all)
  get_property(plans GLOBAL PROPERTY _CUDA_BUDGET_PLANS)
  get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  get_property(calls TARGET "${name}" PROPERTY _CUDA_BUDGET_CALLS)
  get_target_property(type "${target}" TYPE)
  get_target_property(folder "${target}" SOURCE_DIR)
  get_directory_property(nvcc DIRECTORY "${folder}" DEFINITION CMAKE_CUDA_COMPILER)
  get_property(mode TARGET "${name}" PROPERTY _CUDA_BUDGET_MODE)
  get_property(coverage TARGET "${name}" PROPERTY _CUDA_BUDGET_COVERAGE)

  set(text "name ${name}\ntarget ${target}\ntype ${type}\nmode ${mode}\nin-all ${in_all}\n")
  string(
    APPEND text
    "config $<$<BOOL:${multi_config}>:$<CONFIG>>\nprobe $<BOOL:${CUDA_BUDGET_PROBE}>\n"
  )
  string(
    APPEND text
    "source ${CMAKE_SOURCE_DIR}\nbuild ${CMAKE_BINARY_DIR}\nnvcc ${nvcc}\n${calls}"
  )
  if(coverage)
    string(APPEND text "coverage ${coverage}\n")
  endif()
  get_directory_property(seconds DIRECTORY "${folder}" DEFINITION CUDA_BUDGET_PROBE_SECONDS)
  if(NOT seconds MATCHES "^[0-9]*$")
    message(
      FATAL_ERROR
      "CUDA_BUDGET_PROBE_SECONDS takes a whole number of seconds, not \"${seconds}\""
    )
  endif()
  string(APPEND text "probe-seconds ${seconds}\n")
  if(NOT type STREQUAL "OBJECT_LIBRARY")
    string(APPEND text "file $<TARGET_FILE:${target}>\n")
  endif()
  foreach(library IN LISTS libraries)
    string(
      APPEND text
      "library ${library}\nobject $<JOIN:$<TARGET_OBJECTS:${library}>,\nobject >\n"
    )
  endforeach()
  file(GENERATE OUTPUT "${plans}/${name}.plan" CONTENT "${text}end\n" TARGET "${target}")
endfunction()

# A link may name one of these in any way at all, so the program is told of every one.
function(_cuda_budget_list_shared_libraries)
  get_property(plans GLOBAL PROPERTY _CUDA_BUDGET_PLANS)
  _cuda_budget_all_targets(targets "${CMAKE_SOURCE_DIR}")
  set(text "")
  foreach(target IN LISTS targets)
    get_target_property(type "${target}" TYPE)
    if(type MATCHES "^(SHARED|MODULE)_LIBRARY$")
      string(APPEND text "${target} $<TARGET_FILE:${target}>\n")
      set_property(GLOBAL PROPERTY _CUDA_BUDGET_HAS_SHARED_LIBRARIES TRUE)
    endif()
  endforeach()
  file(GENERATE OUTPUT "${plans}/shared-libraries.txt" CONTENT "${text}")
endfunction()

# Lets the program remove what the new rules have outdated. src/steps/after_configure.cpp reads the file.
function(_cuda_budget_tell_what_is_configured names)
  get_property(tools GLOBAL PROPERTY _CUDA_BUDGET_TOOLS)
  get_property(state GLOBAL PROPERTY _CUDA_BUDGET_STATE)
  get_property(configs GLOBAL PROPERTY _CUDA_BUDGET_CONFIGS)
  set(text "")
  foreach(config IN LISTS configs)
    string(APPEND text "config ${config}\n")
  endforeach()
  foreach(name IN LISTS names)
    get_property(rules TARGET "${name}" PROPERTY _CUDA_BUDGET_RULES)
    get_property(mode TARGET "${name}" PROPERTY _CUDA_BUDGET_MODE)
    string(APPEND text "name ${name}\nrule ${mode}\n${rules}")
  endforeach()
  file(WRITE "${state}/configured.txt" "${text}")
  execute_process(
    COMMAND "${tools}/cuda-budget" gate configured "${state}"
    COMMAND_ERROR_IS_FATAL ANY
  )
endfunction()
