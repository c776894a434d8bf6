# Installation and packages.

include(CMakePackageConfigHelpers)
set(package_folder lib/cmake/CudaBudget)

# The package holds no library, so it serves a cross build of any pointer size.
write_basic_package_version_file(
  CudaBudgetConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion
  ARCH_INDEPENDENT
)

install(TARGETS cuda-budget RUNTIME DESTINATION bin)
if(NOT WIN32)
  install(TARGETS cuda-budget-launcher RUNTIME DESTINATION bin)
endif()
install(DIRECTORY cmake/ DESTINATION ${package_folder} PATTERN build EXCLUDE)
install(FILES "${PROJECT_BINARY_DIR}/CudaBudgetConfigVersion.cmake" DESTINATION ${package_folder})
install(DIRECTORY schemas DESTINATION share/cuda-budget)
install(DIRECTORY docs DESTINATION share/doc/cuda-budget)
install(FILES README.md CHANGELOG.md LICENSE THIRD-PARTY-NOTICES DESTINATION share/doc/cuda-budget)
if(CUDA_BUDGET_PORTABLE)
  # Only these programs hold the C library, and libarchive with what it needs.
  foreach(
    package
    IN
    ITEMS libc6 libarchive-dev liblzma-dev libbz2-dev nettle-dev
  )
    file(REAL_PATH "/usr/share/doc/${package}/copyright" terms)
    install(FILES "${terms}" DESTINATION share/doc/cuda-budget/licences RENAME ${package})
  endforeach()
  foreach(name IN ITEMS LGPL-2.1 LGPL-3 GPL-3)
    install(FILES /usr/share/common-licenses/${name} DESTINATION share/doc/cuda-budget/licences)
  endforeach()
endif()

# Debian wants all terms in one file, which refers to its own copy of a common licence.
file(READ THIRD-PARTY-NOTICES notices)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS THIRD-PARTY-NOTICES)
configure_file(cmake/build/copyright.in copyright @ONLY)
if(NOT WIN32)
  install(FILES "${PROJECT_BINARY_DIR}/copyright" DESTINATION share/doc/cuda-budget)
  install(
    FILES completion/cuda-budget.bash
    DESTINATION share/bash-completion/completions
    RENAME cuda-budget
  )
  install(FILES completion/cuda-budget.fish DESTINATION share/fish/vendor_completions.d)
  # Debian's zsh searches only the second of these under /usr.
  foreach(folder IN ITEMS site-functions vendor-completions)
    install(FILES completion/cuda-budget.zsh DESTINATION share/zsh/${folder} RENAME _cuda-budget)
  endforeach()
endif()

set(CPACK_GENERATOR TGZ)
find_program(CUDA_BUDGET_SHLIBDEPS dpkg-shlibdeps)
if(CUDA_BUDGET_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_NAME cuda-budget)
set(CPACK_PACKAGE_CONTACT "The CudaBudget project")
set(CPACK_PACKAGE_FILE_NAME "cuda-budget-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake (>= 3.20)")
set(
  CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "Fails a CUDA build that passes its budget, and names the symbol, the file and the fix. It needs no GPU."
)
if(WIN32)
  include("${CMAKE_CURRENT_LIST_DIR}/windows.cmake")
endif()
include(CPack)
