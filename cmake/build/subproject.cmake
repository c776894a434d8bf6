# For add_subdirectory() and FetchContent: builds the two programs in a CMake build of their own, now.
#
# The user's project then sees none of our targets, options or languages, and we see none of its flags.
# In a cross build the programs are still made for the host. And since they exist before the first
# compile, no target has to depend on them.

get_filename_component(_cuda_budget_source "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)

function(_cuda_budget_build_tools source binary)
  set(options "-DCMAKE_BUILD_TYPE=Release" "-DBUILD_TESTING=OFF")
  set(environment "")
  set(failed "")
  if(CMAKE_CROSSCOMPILING)
    foreach(name IN ITEMS CXX CXXFLAGS LDFLAGS CMAKE_TOOLCHAIN_FILE)
      list(APPEND environment "--unset=${name}")
    endforeach()
  else()
    string(REPLACE ";" "\\;" prefixes "${CMAKE_PREFIX_PATH}")
    list(APPEND options "-DCMAKE_PREFIX_PATH=${prefixes}")
  endif()
  if(CUDA_BUDGET_HOST_CXX)
    list(APPEND options "-DCMAKE_CXX_COMPILER=${CUDA_BUDGET_HOST_CXX}")
  elseif(
    CMAKE_CXX_COMPILER
    AND NOT CMAKE_CROSSCOMPILING
    AND NOT CMAKE_CXX_COMPILER MATCHES "nvcc[^/]*$"
  )
    list(APPEND options "-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}")
  endif()
  string(REPLACE " Multi-Config" "" generator "${CMAKE_GENERATOR}")
  if(CMAKE_MAKE_PROGRAM)
    list(APPEND options "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}")
  endif()

  if(NOT EXISTS "${binary}/bin/cuda-budget-launcher")
    message(STATUS "CudaBudget: building its programs, which takes a minute or two the first time")
    execute_process(
      COMMAND
        "${CMAKE_COMMAND}" -E env ${environment} "${CMAKE_COMMAND}" -S "${source}" -B "${binary}" -G
        "${generator}" ${options}
      RESULT_VARIABLE failed
      OUTPUT_VARIABLE log
      ERROR_VARIABLE log
    )
  endif()
  if(NOT failed)
    cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
    execute_process(
      COMMAND
        "${CMAKE_COMMAND}" -E env --unset=MAKEFLAGS "${CMAKE_COMMAND}" --build "${binary}"
        --parallel ${cores}
      RESULT_VARIABLE failed
      OUTPUT_VARIABLE log
      ERROR_VARIABLE log
    )
  endif()
  if(failed)
    string(REPLACE "\n" "\n " log "${log}")
    message(
      FATAL_ERROR
      "CudaBudget's programs did not build. CUDA_BUDGET_HOST_CXX can name another compiler.\n ${log}"
    )
  endif()
endfunction()

include("${_cuda_budget_source}/cmake/cuda_budget.cmake")
if(NOT CUDA_BUDGET_HOST_TOOLS AND CMAKE_HOST_WIN32)
  message(
    FATAL_ERROR
    "CudaBudget's program for Windows is built on Linux, by scripts/build-windows. "
    "Unpack its zip, and set CUDA_BUDGET_HOST_TOOLS to that folder."
  )
elseif(NOT CUDA_BUDGET_HOST_TOOLS)
  _cuda_budget_build_tools("${_cuda_budget_source}" "${CMAKE_CURRENT_BINARY_DIR}/tools")
endif()
_cuda_budget_start("${CMAKE_CURRENT_BINARY_DIR}/tools/bin")

# A later find_package(CudaBudget) finds this copy.
file(
  CONFIGURE
  OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/package/CudaBudgetConfig.cmake"
  CONTENT "# cuda_budget() is defined already.\n"
)
file(
  CONFIGURE
  OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/package/CudaBudgetConfigVersion.cmake"
  CONTENT "set(PACKAGE_VERSION_COMPATIBLE TRUE)\n"
)
set(
  CudaBudget_DIR
  "${CMAKE_CURRENT_BINARY_DIR}/package"
  CACHE PATH
  "Where CudaBudget's package is"
  FORCE
)
