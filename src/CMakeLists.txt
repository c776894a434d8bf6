# One library for each folder. Each may use only those above it here, which scripts/lint-layers checks.
# Unit tests lie beside their units, as *_test.cpp, and tests/CMakeLists.txt builds them.

# Each header of os/ that needs the system has a source for each, named *_posix.cpp and *_win32.cpp.
if(WIN32)
  set(other_system posix)
else()
  set(other_system win32)
endif()

set(layer_above "")
macro(add_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${name}/*.cpp")
  list(FILTER sources EXCLUDE REGEX "(/main|_test|_${other_system})\\.cpp$")
  add_library(${name}_layer STATIC ${sources})
  target_link_libraries(${name}_layer PUBLIC ${layer_above} ${ARGN})
  set(layer_above ${name}_layer)
endmacro()

add_layer(support dependency::fmt dependency::zlib Threads::Threads)
target_include_directories(support_layer PUBLIC .)
target_compile_definitions(support_layer PUBLIC CUDA_BUDGET_VERSION="${PROJECT_VERSION}")
add_layer(os $<TARGET_NAME_IF_EXISTS:dependency::Boost>)
add_layer(model)
add_layer(format dependency::nlohmann_json)
add_layer(binary dependency::zstd dependency::LZ4)
add_layer(compiler)
add_layer(build)
add_layer(analysis)
add_layer(measure)
add_layer(budget)
add_layer(probe)
add_layer(explain)
add_layer(render)
add_layer(state)
add_layer(steps)
add_layer(cli dependency::CLI11)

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
