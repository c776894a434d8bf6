# Puts the launcher in front of a target's compiles and links, keeping the launchers that are there.
# Limits are never among its arguments, so changing one rebuilds nothing.

# RULE_LAUNCH_* properties are pasted into commands as they are.
function(_cuda_budget_shell_text result rule)
  set(text "")
  foreach(word IN LISTS ARGN)
    string(REGEX REPLACE "([\"\\\\`$])" "\\\\\\1" word "${word}")
    if(CMAKE_GENERATOR MATCHES "Ninja" OR rule STREQUAL "RULE_LAUNCH_COMPILE")
      string(REPLACE "$" "$$" word "${word}")
    endif()
    string(APPEND text " \"${word}\"")
  endforeach()
  string(STRIP "${text}" text)
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

# We go outside an existing launcher, so that a cache still sees the compiler first. Two kinds must stay
# outermost: CTest's, which takes all output for its logs, and any that is more than one command.
function(_cuda_budget_must_stay_outside result launcher)
  if(launcher MATCHES " --launch |&&|[;|]")
    set(${result} TRUE PARENT_SCOPE)
  else()
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

function(_cuda_budget_chain target rule)
  _cuda_budget_shell_text(ours ${rule} ${ARGN})
  get_property(existing TARGET "${target}" PROPERTY ${rule}) # Inherited from directories and globally.
  _cuda_budget_must_stay_outside(stays_outside "${existing}")
  # CMake's instrumentation replaces the global launchers once configuring is over. A target that would
  # inherit those reads them then, from a target that has none of its own.
  get_property(inherited TARGET cuda_budget PROPERTY ${rule})
  if(CMAKE_VERSION VERSION_GREATER_EQUAL 4.0 AND "${existing}" STREQUAL "${inherited}")
    if("${existing}" STREQUAL "")
      set(stays_outside TRUE)
    endif()
    set(existing "$<TARGET_GENEX_EVAL:${target},$<TARGET_PROPERTY:cuda_budget,${rule}>>")
  endif()
  if(stays_outside)
    set(chained "${existing} ${ours}")
  else()
    string(STRIP "${ours} ${existing}" chained)
  endif()
  set_property(TARGET "${target}" PROPERTY ${rule} "${chained}")
endfunction()

# The launcher, with the options that all targets of a directory share.
function(_cuda_budget_launcher_in result folder)
  get_directory_property(nvcc DIRECTORY "${folder}" DEFINITION CMAKE_CUDA_COMPILER)
  get_directory_property(compiler_id DIRECTORY "${folder}" DEFINITION CMAKE_CUDA_COMPILER_ID)
  _cuda_budget_require_support("${compiler_id}")
  if("${compiler_id}" STREQUAL "Clang")
    _cuda_budget_hook_nvlink("${folder}")
  endif()
  set(
    launcher
    "${tools}/cuda-budget-launcher"
    "--state=${state}"
    "--source-root=${CMAKE_SOURCE_DIR}"
  )
  if(nvcc AND NOT nvcc MATCHES "/nvcc$")
    list(APPEND launcher "--nvcc=${nvcc}")
  endif()
  set("${result}" "${launcher}" PARENT_SCOPE)
endfunction()

# Hooks a target of any kind, whatever launchers it has. `plan` is empty if it has no budget of its own.
function(_cuda_budget_hook target plan)
  set(launcher ${ARGN} "--target=${target}")
  # RULE_LAUNCH_COMPILE lands outside the compiler launcher, and a cache there would stop caching.
  # An object library is checked by its last compile, so there we must see those of every language.
  get_target_property(type "${target}" TYPE)
  get_property(rule_launcher TARGET "${target}" PROPERTY RULE_LAUNCH_COMPILE)
  get_property(compiler_launcher TARGET "${target}" PROPERTY CUDA_COMPILER_LAUNCHER)
  list(FILTER compiler_launcher EXCLUDE REGEX "(^|/)cuda-budget-launcher$")
  _cuda_budget_must_stay_outside(stays_outside "${rule_launcher}")
  if(type STREQUAL "OBJECT_LIBRARY" AND NOT "${plan}" STREQUAL "")
    _cuda_budget_chain("${target}" RULE_LAUNCH_COMPILE ${launcher} "--plan=${plan}")
  elseif(rule_launcher AND NOT stays_outside)
    _cuda_budget_chain("${target}" RULE_LAUNCH_COMPILE ${launcher})
  else()
    list(PREPEND compiler_launcher ${launcher})
  endif()
  set_property(TARGET "${target}" PROPERTY CUDA_COMPILER_LAUNCHER "${compiler_launcher}")

  # No compiler or linker launcher sees the device link or the archiver. Only this rule does.
  get_target_property(resolves "${target}" CUDA_RESOLVE_DEVICE_SYMBOLS)
  if(NOT type MATCHES "STATIC|OBJECT" OR resolves OR NOT "${plan}" STREQUAL "")
    _cuda_budget_chain("${target}" RULE_LAUNCH_LINK ${launcher} "--plan=${plan}")
  endif()
endfunction()
