# Finds the libraries, and names all that are missing at once.

set(missing_debian "")
set(missing_conda "")

# Makes the target dependency::<name>. It comes from the library's CMake package, as the first of TARGETS
# that the package defines. Some distributions ship no package, so failing that it comes from HEADER and
# LIBRARY. It also does where CUDA_BUDGET_<name>_INCLUDE_DIR names the headers.
function(find_dependency_target name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "PACKAGE;VERSION;HEADER;LIBRARY;DEBIAN;CONDA" "TARGETS")
  add_library(dependency::${name} INTERFACE IMPORTED)
  if(NOT CUDA_BUDGET_STATIC)
    list(FILTER arg_TARGETS EXCLUDE REGEX "_static$")
  endif()
  if(arg_TARGETS AND NOT CUDA_BUDGET_${name}_INCLUDE_DIR)
    find_package(${arg_PACKAGE} ${arg_VERSION} QUIET ${arg_UNPARSED_ARGUMENTS})
    foreach(target IN LISTS arg_TARGETS)
      if(TARGET ${target})
        target_link_libraries(dependency::${name} INTERFACE ${target})
        return()
      endif()
    endforeach()
  endif()

  find_path(CUDA_BUDGET_${name}_INCLUDE_DIR "${arg_HEADER}" HINTS "${${name}_ROOT}/include")
  if(arg_LIBRARY)
    if(CUDA_BUDGET_STATIC)
      set(static_name "lib${arg_LIBRARY}.a")
    endif()
    find_library(
      CUDA_BUDGET_${name}_LIBRARY
      NAMES ${static_name} ${arg_LIBRARY}
      NAMES_PER_DIR
      HINTS "${${name}_ROOT}/lib"
    )
  endif()
  if(NOT CUDA_BUDGET_${name}_INCLUDE_DIR OR (arg_LIBRARY AND NOT CUDA_BUDGET_${name}_LIBRARY))
    set(missing_names ${missing_names} ${name} PARENT_SCOPE)
    set(missing_debian "${missing_debian} ${arg_DEBIAN}" PARENT_SCOPE)
    set(missing_conda "${missing_conda} ${arg_CONDA}" PARENT_SCOPE)
    return()
  endif()
  target_include_directories(dependency::${name} INTERFACE "${CUDA_BUDGET_${name}_INCLUDE_DIR}")
  target_link_libraries(dependency::${name} INTERFACE ${CUDA_BUDGET_${name}_LIBRARY})
endfunction()

set(ZLIB_USE_STATIC_LIBS ${CUDA_BUDGET_STATIC})
# gersemi: off
if(NOT WIN32)
  find_dependency_target(Boost CONFIG PACKAGE Boost VERSION 1.74 TARGETS Boost::headers
    HEADER boost/version.hpp DEBIAN libboost-dev CONDA libboost-headers)
  find_dependency_target(archive PACKAGE LibArchive TARGETS LibArchive::LibArchive
    HEADER archive.h LIBRARY archive DEBIAN libarchive-dev CONDA libarchive)
  find_dependency_target(capstone PACKAGE capstone TARGETS capstone::capstone_static
    HEADER capstone/capstone.h LIBRARY capstone DEBIAN libcapstone-dev CONDA libcapstone)
endif()
find_dependency_target(CLI11 PACKAGE CLI11 VERSION 2 TARGETS CLI11::CLI11
  HEADER CLI/CLI.hpp DEBIAN libcli11-dev CONDA cli11)
find_dependency_target(fmt PACKAGE fmt VERSION 9 TARGETS fmt::fmt-header-only
  HEADER fmt/format.h DEBIAN libfmt-dev CONDA fmt)
find_dependency_target(nlohmann_json PACKAGE nlohmann_json VERSION 3.9 TARGETS nlohmann_json::nlohmann_json
  HEADER nlohmann/json.hpp DEBIAN nlohmann-json3-dev CONDA nlohmann_json)
find_dependency_target(tomlplusplus
  HEADER toml++/toml.h DEBIAN libtomlplusplus-dev CONDA tomlplusplus)
find_dependency_target(LZ4 PACKAGE lz4 TARGETS LZ4::lz4_static LZ4::lz4_shared
  HEADER lz4.h LIBRARY lz4 DEBIAN liblz4-dev CONDA lz4-c)
find_dependency_target(zlib PACKAGE ZLIB TARGETS ZLIB::ZLIB
  HEADER zlib.h LIBRARY z DEBIAN zlib1g-dev CONDA zlib)
find_dependency_target(zstd PACKAGE zstd TARGETS zstd::libzstd_static zstd::libzstd_shared
  HEADER zstd.h LIBRARY zstd DEBIAN libzstd-dev CONDA zstd)
# gersemi: on
if(missing_names)
  list(JOIN missing_names ", " missing_names)
  message(
    FATAL_ERROR
    "CudaBudget needs these libraries, which were not found: ${missing_names}\n"
    "  Debian or Ubuntu: apt-get install${missing_debian}\n"
    "  conda-forge:      conda install -c conda-forge${missing_conda}\n"
    "Libraries in other places are found through CMAKE_PREFIX_PATH."
  )
endif()

find_package(Threads REQUIRED)
target_compile_definitions(dependency::fmt INTERFACE FMT_HEADER_ONLY=1)

# The demangler's entry that can be stopped is only in GCC's static libraries. These options come before
# any object on the link line, so the linker takes the demangler alone from libsupc++.
include(CheckLinkerFlag)
set(demangler_options "LINKER:--undefined=__gcclibcxx_demangle_callback" -lsupc++)
check_linker_flag(CXX "${demangler_options}" CUDA_BUDGET_HAS_DEMANGLER)
if(NOT CUDA_BUDGET_HAS_DEMANGLER)
  unset(CUDA_BUDGET_HAS_DEMANGLER CACHE)
  message(
    FATAL_ERROR
    "CudaBudget needs GCC's libsupc++.a, which was not found. On Fedora and RHEL, install libstdc++-static."
  )
endif()
add_library(dependency::demangler INTERFACE IMPORTED)
target_link_options(dependency::demangler INTERFACE ${demangler_options})

# Debian's libarchive.a does not say which libraries it needs.
if(CUDA_BUDGET_PORTABLE)
  set_property(
    TARGET dependency::archive
    PROPERTY INTERFACE_LINK_LIBRARIES archive lzma bz2 nettle zstd z
  )
  add_link_options(-static)
endif()

# The launcher starts on every compile, and loading libstdc++ would be most of its time.
add_library(quick_start INTERFACE)
if(CUDA_BUDGET_STATIC)
  check_linker_flag(CXX "-static-libstdc++;-static-libgcc" CUDA_BUDGET_HAS_STATIC_RUNTIME)
  # A shared C++ library beside a static runtime is safe here: all of ours are C.
  if(CUDA_BUDGET_HAS_STATIC_RUNTIME)
    target_link_options(quick_start INTERFACE -static-libstdc++ -static-libgcc)
  endif()
  # Capstone's tables hold so many pointers that moving them would take longer than all the rest.
  check_linker_flag(CXX -no-pie CUDA_BUDGET_HAS_FIXED_ADDRESS)
  if(CUDA_BUDGET_HAS_FIXED_ADDRESS AND NOT WIN32)
    target_link_options(quick_start INTERFACE -no-pie)
  endif()
endif()
