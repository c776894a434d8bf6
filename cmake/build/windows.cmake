# What the package for Windows holds beyond the others, and its form.

set(CUDA_BUDGET_DLLS "" CACHE STRING "The DLLs that go beside the program")
set(CUDA_BUDGET_RUNTIME_NOTICES "" CACHE PATH "A folder of notices for the compiler's runtime")

install(FILES ${CUDA_BUDGET_DLLS} DESTINATION bin)
if(CUDA_BUDGET_RUNTIME_NOTICES)
  install(DIRECTORY "${CUDA_BUDGET_RUNTIME_NOTICES}/" DESTINATION share/doc/cuda-budget)
endif()
set(CPACK_GENERATOR ZIP)
set(CPACK_PACKAGE_FILE_NAME "cuda-budget-${PROJECT_VERSION}-windows-${CMAKE_SYSTEM_PROCESSOR}")
