# Wires the whole build, at the end of configuring. The functions that it calls read its variables `tools`,
# `program`, `state`, `plans`, `hooks` and `multi_config`.
#
# A CMake command takes microseconds, and a function call several times that. In a project of hundreds of
# targets that is most of what we cost. So whatever targets have in common is worked out once, and kept in
# a variable called `<fact>/<what it depends on>`.

function(_cuda_budget_finish)
  get_property(tools GLOBAL PROPERTY _CUDA_BUDGET_TOOLS)
  get_property(state GLOBAL PROPERTY _CUDA_BUDGET_STATE)
  get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  get_property(plans GLOBAL PROPERTY _CUDA_BUDGET_PLANS)
  get_property(program GLOBAL PROPERTY _CUDA_BUDGET_PROGRAM)
  get_property(injected GLOBAL PROPERTY _CUDA_BUDGET_INJECTED)
  if(injected)
    _cuda_budget_apply_defaults()
  endif()
  get_property(names GLOBAL PROPERTY _CUDA_BUDGET_NAMES)
  if(NOT "${names}" STREQUAL "")
    list(REMOVE_DUPLICATES names)
    _cuda_budget_settle_hooks()
    get_property(hooks GLOBAL PROPERTY _CUDA_BUDGET_HOOKS)
    file(MAKE_DIRECTORY "${state}")
    _cuda_budget_list_shared_libraries()
    add_custom_target(
      cuda_budget
      COMMAND "${program}" gate finish "${plans}"
      COMMENT "Checking all CUDA budgets"
      VERBATIM
    )
    _cuda_budget_wire("${names}")
    _cuda_budget_add_last_step()
  endif()
  _cuda_budget_tell_what_is_configured()
endfunction()

# Works out what follows from where the target is defined and where its budget was set.
macro(_cuda_budget_learn_place)
  get_property(defined_in TARGET "${name}" PROPERTY SOURCE_DIR)
  _cuda_budget_settle_mode("mode/${place}" "${scopes}" "${defined_in}")
  _cuda_budget_plan_of_folder("lines/${place}" "${folder}")
  _cuda_budget_folder_targets("folder-targets/${place}" "${scopes}" "${defined_in}" "${target}")
endmacro()

# Gives each target its plan and its check, and hooks all that feed it.
function(_cuda_budget_wire names)
  foreach(name IN LISTS names)
    # With Celeritas's CudaRdcUtils, users name a library whose device link another target does.
    get_property(final TARGET "${name}" PROPERTY CUDA_RDC_FINAL_LIBRARY)
    set(target "${name}")
    if(TARGET "${final}")
      get_target_property(target "${final}" NAME)
    endif()
    if(NOT DEFINED "plan/${target}")
      set("plan/${target}" "${name}")
    endif()

    _cuda_budget_read_links()
    if(NOT target STREQUAL name)
      string(APPEND links ";${name}")
    endif()
    if(NOT DEFINED "libraries/${links}")
      _cuda_budget_libraries_behind(libraries "${links}")
      _cuda_budget_plan_of_libraries("libraries/${links}" "${libraries}")
      set_property(GLOBAL APPEND PROPERTY _CUDA_BUDGET_HOOKED ${libraries})
    endif()

    get_property(calls TARGET "${name}" PROPERTY _CUDA_BUDGET_CALLS)
    get_property(scopes TARGET "${name}" PROPERTY _CUDA_BUDGET_SCOPES)
    get_property(coverage TARGET "${name}" PROPERTY _CUDA_BUDGET_COVERAGE)
    get_property(type TARGET "${target}" PROPERTY TYPE)
    get_property(folder TARGET "${target}" PROPERTY SOURCE_DIR)
    get_property(excluded TARGET "${target}" PROPERTY EXCLUDE_FROM_ALL)
    set(place "${final} ${excluded} ${folder} ${scopes}")
    if(NOT DEFINED "mode/${place}")
      _cuda_budget_learn_place()
    endif()

    _cuda_budget_add_check(check "${name}" "${target}" "${folder-targets/${place}}")
    file(
      GENERATE OUTPUT "${plans}/${name}.plan"
      CONTENT
        "name ${name}\ntarget ${target}\ntype ${type}\nmode ${mode/${place}}\ncoverage ${coverage}\n${lines/${place}}${calls}${check}library ${target}\nobject $<JOIN:$<TARGET_OBJECTS:${target}>,\nobject >\n${libraries/${links}}end\n"
      TARGET "${target}"
    )
    set_property(
      GLOBAL
      APPEND_STRING
      PROPERTY
        _CUDA_BUDGET_CONFIGURED "name ${name}\nmode ${mode/${place}}\nhooks ${hooks}\n${calls}end\n"
    )
    set_property(GLOBAL APPEND PROPERTY _CUDA_BUDGET_HOOKED "${target}")
  endforeach()

  get_property(hooked GLOBAL PROPERTY _CUDA_BUDGET_HOOKED)
  list(REMOVE_DUPLICATES hooked)
  if(hooks)
    foreach(target IN LISTS hooked)
      get_property(folder TARGET "${target}" PROPERTY SOURCE_DIR)
      if(NOT DEFINED "launcher/${folder}")
        _cuda_budget_launcher_in("launcher/${folder}" "${folder}")
      endif()
      _cuda_budget_hook("${target}" "${plan/${target}}" ${launcher/${folder}})
    endforeach()
  else()
    foreach(name IN LISTS names)
      _cuda_budget_check_after_link("${name}")
    endforeach()
  endif()
endfunction()
