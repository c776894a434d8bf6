# scripts/test sets up the toolkits and Python that these need, and names them in the environment.

if(CUDA_BUDGET_GTEST_SOURCE)
  set(INSTALL_GTEST OFF)
  set(BUILD_GMOCK OFF)
  add_subdirectory("${CUDA_BUDGET_GTEST_SOURCE}" googletest EXCLUDE_FROM_ALL)
  target_compile_options(gtest PRIVATE -w -O0)
else()
  find_package(GTest REQUIRED)
endif()
find_program(CUDA_BUDGET_PYTEST pytest)
find_program(CUDA_BUDGET_NVCC nvcc HINTS ENV CUDA_PATH PATH_SUFFIXES bin)
foreach(tool IN ITEMS CUDA_BUDGET_NVCC CUDA_BUDGET_PYTEST)
  if(DEFINED ENV{${tool}})
    set(${tool} "$ENV{${tool}}")
  endif()
endforeach()

file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/*_test.cpp")
if(CUDA_BUDGET_NVCC)
  # The toolkit's own occupancy calculator is the oracle of one unit test.
  file(REAL_PATH "${CUDA_BUDGET_NVCC}" toolkit)
  get_filename_component(toolkit "${toolkit}/../.." ABSOLUTE)
  file(GLOB toolkit_targets "${toolkit}/targets/*")
  find_path(
    CUDA_BUDGET_TOOLKIT_HEADERS
    cuda_occupancy.h
    HINTS "${toolkit}" ${toolkit_targets}
    PATH_SUFFIXES include
    REQUIRED
  )
  include_directories(SYSTEM "${CUDA_BUDGET_TOOLKIT_HEADERS}")
else()
  list(FILTER unit_sources EXCLUDE REGEX "/occupancy_test\\.cpp$")
endif()

if(WIN32)
  list(FILTER unit_sources EXCLUDE REGEX "/launches/")
endif()

file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*targets*.cpp)
add_executable(unit_tests ${unit_sources} ${fuzz_sources})
if(CMAKE_UNITY_BUILD_BATCH_SIZE EQUAL 0)
  set_target_properties(unit_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 24)
endif()
target_precompile_headers(unit_tests PRIVATE ../src/support/precompiled.hpp <gtest/gtest.h>)
target_include_directories(unit_tests PRIVATE .)
target_compile_definitions(unit_tests PRIVATE TEST_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_options(unit_tests PRIVATE -O0) # They take far longer to optimise than to run.
target_link_libraries(unit_tests PRIVATE inputs_layer GTest::gtest_main)
if(WIN32)
  # tests/e2e/test_wine.py runs them.
  target_link_libraries(unit_tests PRIVATE manifest)
  return()
endif()
add_test(NAME unit COMMAND unit_tests)
set_tests_properties(unit PROPERTIES LABELS unit)

if(NOT CUDA_BUDGET_NVCC)
  message(
    WARNING
    "nvcc was not found, so the end-to-end tests and the test against cuda_occupancy.h are left out. scripts/test installs it."
  )
  return()
endif()

add_executable(compare_with_driver gpu/compare_with_driver.cpp)
target_link_libraries(
  compare_with_driver
  PRIVATE figures_layer stored_layer quick_start ${CMAKE_DL_LIBS}
)

if(NOT CUDA_BUDGET_PYTEST)
  message(
    WARNING
    "pytest was not found, so the end-to-end tests are left out. scripts/test installs it."
  )
  return()
endif()
set(prefix "${PROJECT_BINARY_DIR}/prefix")
add_test(
  NAME install
  COMMAND "${CMAKE_COMMAND}" --install "${PROJECT_BINARY_DIR}" --prefix "${prefix}"
)
set_tests_properties(install PROPERTIES FIXTURES_SETUP installed)
file(GLOB suites CONFIGURE_DEPENDS e2e/test_*.py)
# All tests under Wine belong to --full, and pytest fails a suite in which nothing runs.
if("$ENV{CUDA_BUDGET_FULL}" STREQUAL "")
  list(FILTER suites EXCLUDE REGEX "/test_wine\\.py$")
endif()
# The page's tests share one browser and their sample builds, so they are one suite.
foreach(suite IN LISTS suites ITEMS "${CMAKE_CURRENT_SOURCE_DIR}/e2e/page")
  get_filename_component(name "${suite}" NAME_WE)
  string(REPLACE "test_" "" name "e2e.${name}")
  add_test(
    NAME ${name}
    COMMAND "${CUDA_BUDGET_PYTEST}" -q "--basetemp=${CMAKE_CURRENT_BINARY_DIR}/${name}" "${suite}"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  )
  set_tests_properties(
    ${name}
    PROPERTIES
      LABELS e2e
      FIXTURES_REQUIRED installed
      TIMEOUT 7200
      ENVIRONMENT
        "CUDA_BUDGET_PREFIX=${prefix};CUDA_BUDGET_BUILD=${PROJECT_BINARY_DIR};CUDA_BUDGET_NVCC=${CUDA_BUDGET_NVCC}"
  )
endforeach()
# The longest start first.
set_tests_properties(e2e.builds e2e.cases e2e.page e2e.size_savings PROPERTIES COST 100)
if(NOT "$ENV{CUDA_BUDGET_FULL}" STREQUAL "")
  set_tests_properties(e2e.random_projects e2e.packaging e2e.blame_histories PROPERTIES COST 200)
endif()
