# A small spectral renderer: it draws a glass ball in haze and writes the picture as a PPM file.
cmake_minimum_required(VERSION 3.20)

set(CMAKE_CUDA_ARCHITECTURES 80 90 CACHE STRING "The GPUs to build for")
project(Prism LANGUAGES CXX CUDA)

option(OVER_BUDGET "Add a finer table of daylight, in a way that goes over budget" OFF)
option(OVER_REGISTERS "Add a blur, in a way that takes too many registers" OFF)
option(USE_LTO "Link the device code with -dlto (needs CMake 3.25)" OFF)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
if(USE_LTO)
  cmake_minimum_required(VERSION 3.25)
  set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)
endif()
if(OVER_BUDGET)
  add_compile_definitions(PRISM_FINE_DAYLIGHT)
endif()
if(OVER_REGISTERS)
  add_compile_definitions(PRISM_BLUR)
endif()
include_directories(include)

add_library(materials STATIC materials/glass.cu)
add_library(atmosphere STATIC atmosphere/haze.cu)
add_library(camera STATIC camera/sensor.cu)
add_executable(prism app/main.cpp app/render.cu)
target_link_libraries(prism PRIVATE materials atmosphere camera)

find_package(CudaBudget REQUIRED)
cuda_budget(prism CMEM 60K REGS 64)
cuda_budget(prism KERNELS "prism::trace" THREADS 256 STACK 1K)
