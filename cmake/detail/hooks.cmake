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

# `plan/<target>` names the plan of each target that has one.
function(_cuda_budget_hook_all targets)
  foreach(target IN LISTS targets)
    get_property(folder TARGET "${target}" PROPERTY SOURCE_DIR)
    if(NOT DEFINED "launcher/${folder}")
      _cuda_budget_launcher_in("launcher/${folder}" "${folder}")
      _cuda_budget_shell_text(text RULE_LAUNCH_LINK ${launcher/${folder}})
      set("link-launcher/${folder}" "${text}")
    endif()
    get_property(type TARGET "${target}" PROPERTY TYPE)
    get_property(compile_rule TARGET "${target}" PROPERTY RULE_LAUNCH_COMPILE)
    get_property(link_rule TARGET "${target}" PROPERTY RULE_LAUNCH_LINK)
    get_property(cache TARGET "${target}" PROPERTY CUDA_COMPILER_LAUNCHER)
    # Most targets link, and have no rule to chain with. This is _cuda_budget_hook() for those.
    if(
      "${compile_rule}${link_rule}" STREQUAL ""
      AND NOT "${type} ${cache}" MATCHES "^(STATIC|OBJECT)|cuda-budget-launcher"
    )
      set_property(
        TARGET "${target}"
        PROPERTY CUDA_COMPILER_LAUNCHER ${launcher/${folder}} "--target=${target}" ${cache}
      )
      set_property(
        TARGET "${target}"
        PROPERTY
          RULE_LAUNCH_LINK
            "${link-launcher/${folder}} \"--target=${target}\" \"--plan=${plan/${target}}\""
      )
    else()
      _cuda_budget_hook("${target}" "${plan/${target}}" ${launcher/${folder}})
    endif()
  endforeach()
endfunction()
