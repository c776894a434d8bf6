# One library for each folder. USES names the folders whose headers it includes, and scripts/lint-layers
# checks that the list is exact.
# Unit tests lie beside their units, as *_test.cpp, and tests/CMakeLists.txt builds them.

# Each header of os/ that needs the system has a source for each, named *_posix.cpp and *_win32.cpp.
if(WIN32)
  set(other_system posix)
else()
  set(other_system win32)
endif()

function(add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LIBRARIES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${name}/*.cpp")
  list(FILTER sources EXCLUDE REGEX "(/main|_test|_${other_system})\\.cpp$")
  add_library(${name}_layer STATIC ${sources})
  list(TRANSFORM arg_USES APPEND _layer)
  target_link_libraries(${name}_layer PUBLIC ${arg_USES} ${arg_LIBRARIES})
  if(name STREQUAL "support")
    target_precompile_headers(support_layer PRIVATE support/precompiled.hpp)
  else()
    target_precompile_headers(${name}_layer REUSE_FROM support_layer)
  endif()
endfunction()

add_layer(support LIBRARIES dependency::fmt dependency::zlib Threads::Threads)
add_layer(names USES support LIBRARIES dependency::demangler)
add_layer(os USES support LIBRARIES $<TARGET_NAME_IF_EXISTS:dependency::Boost>)
add_layer(model USES names os support)
add_layer(source USES model names os support)
add_layer(figures USES model names support)
add_layer(binary USES model names os support LIBRARIES dependency::zstd dependency::LZ4)
add_layer(launches USES binary model names support LIBRARIES $<TARGET_NAME_IF_EXISTS:dependency::capstone>)
add_layer(stored USES model names os support LIBRARIES dependency::nlohmann_json)
add_layer(lines USES figures model names source support)
add_layer(edits USES model os source support)
add_layer(compiler USES binary model os source support LIBRARIES dependency::zstd)
add_layer(compare USES model names os stored support)
add_layer(size USES binary compiler figures model names stored support)
add_layer(project USES binary compiler model os stored support)
add_layer(measure USES binary compiler figures launches model names os project size stored support)
add_layer(budget USES compare compiler figures measure model names stored support)
add_layer(experiment USES binary compiler figures measure model names size source support)
add_layer(blame USES compare compiler experiment model os size source stored support)
add_layer(probe USES binary blame budget compare compiler edits experiment figures lines measure model names os size source stored support)
add_layer(explain USES blame budget compare figures lines measure model names probe size source stored support)
add_layer(diagnose USES binary compiler experiment explain measure names probe project source stored support)
add_layer(render USES compare explain model names os source stored support)
add_layer(pipeline USES budget compiler diagnose explain os probe render support)
add_layer(gate USES blame budget compare compiler diagnose explain measure model os pipeline probe project render stored support)
add_layer(inputs USES budget compiler gate measure model os project stored support LIBRARIES dependency::tomlplusplus $<TARGET_NAME_IF_EXISTS:dependency::archive>)
add_layer(cli USES binary budget compare compiler explain figures gate inputs measure model names os pipeline probe project render size source stored support LIBRARIES dependency::CLI11)
target_include_directories(support_layer PUBLIC .)
target_compile_definitions(support_layer PUBLIC CUDA_BUDGET_VERSION="${PROJECT_VERSION}")

# In a unit as large as a layer, GCC stops inlining, and these files see every byte of code.
set_source_files_properties(
  binary/device/ptx.cpp
  binary/device/spill_marks.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
)

# Boost.Process is set up by a macro, which must come before any of its headers.
set_source_files_properties(os/process_posix.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

file(GLOB page_files CONFIGURE_DEPENDS render/page/*.html render/page/*.css render/page/*.js)
add_custom_command(
  OUTPUT page_text.cpp
  COMMAND
    "${CMAKE_COMMAND}" "-DPAGE=${CMAKE_CURRENT_SOURCE_DIR}/render/page" -DOUTPUT=page_text.cpp -P
    "${CMAKE_CURRENT_SOURCE_DIR}/render/embed_page.cmake"
  DEPENDS ${page_files} render/embed_page.cmake
  VERBATIM
)
target_sources(render_layer PRIVATE page_text.cpp)
set_source_files_properties(
  "${CMAKE_CURRENT_BINARY_DIR}/page_text.cpp"
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
)

add_executable(cuda-budget cli/main.cpp)
target_link_libraries(cuda-budget PRIVATE cli_layer quick_start)
target_precompile_headers(cuda-budget REUSE_FROM support_layer)

# A run spends its time in reading binaries and writing JSON. Optimising the rest fully would only lengthen the build.
foreach(
  name
  IN
  ITEMS measure size render explain budget compare compiler lines source edits os
)
  target_compile_options(${name}_layer PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()
# These mostly wait for other programs.
foreach(
  target
  IN
  ITEMS
    cuda-budget
    cli_layer
    gate_layer
    pipeline_layer
    probe_layer
    experiment_layer
    project_layer
    blame_layer
    diagnose_layer
    inputs_layer
)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-Og>)
endforeach()

if(WIN32)
  enable_language(RC)
  add_library(manifest OBJECT os/windows.rc)
  set_source_files_properties(
    os/windows.rc
    PROPERTIES OBJECT_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/os/windows.manifest"
  )
  set_target_properties(
    manifest
    PROPERTIES COMPILE_OPTIONS "" INCLUDE_DIRECTORIES "${CMAKE_CURRENT_SOURCE_DIR}/os"
  )
  target_link_libraries(cuda-budget PRIVATE manifest)
endif()
