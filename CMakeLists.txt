cmake_minimum_required(VERSION 3.20...4.4)

# Inside another project, the programs are built apart so that neither side's flags reach the other.
if(NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  include("${CMAKE_CURRENT_LIST_DIR}/cmake/build/subproject.cmake")
  return()
endif()

# Our time goes to decompression and memory, so -O3 would only lengthen the build.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "Flags for Release builds")

project(
  CudaBudget
  VERSION 0.2.0
  DESCRIPTION
    "Budgets for CUDA constant memory, registers, shared memory and stack, checked at build time"
  LANGUAGES CXX
)

option(
  BUILD_TESTING
  "Build the tests, which need GoogleTest; the end-to-end ones also pytest and nvcc"
  OFF
)
option(CUDA_BUDGET_STATIC "Link libraries statically where they allow it, for a quick start" ON)
option(CUDA_BUDGET_PORTABLE "Link the C library statically too, to run on any Linux" OFF)
option(CUDA_BUDGET_UNITY "Compile each layer as one file, which is quicker from scratch" ON)
option(CUDA_BUDGET_WERROR "Treat warnings as errors" OFF)
option(CUDA_BUDGET_FUZZ "Build the fuzzers, which need Clang" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_UNITY_BUILD ${CUDA_BUDGET_UNITY})
set(
  CMAKE_UNITY_BUILD_BATCH_SIZE
  0
  CACHE STRING
  "How many files make one unit, or 0 for a whole layer"
)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/bin>")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
add_compile_options(
  -Wall
  -Wextra
  -Wpedantic
  -Wshadow
  -Wconversion
  $<$<BOOL:${CUDA_BUDGET_WERROR}>:-Werror>
)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict) # It misfires inside std::string's own operator+.
endif()

include(cmake/build/dependencies.cmake)
add_subdirectory(src)
if(NOT WIN32)
  add_subdirectory(wrapper)
endif()
include(cmake/build/install.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
  if(NOT WIN32)
    add_subdirectory(benchmarks)
  endif()
endif()
if(CUDA_BUDGET_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
