cmake_minimum_required(VERSION 3.20)
project(polyseme LANGUAGES CXX)

set(LIBTORCH "" CACHE PATH "LibTorch, or a PyTorch package folder. With none, only the core is built")
option(POLYSEME_WERROR "Treat warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include_directories(native)
include_directories(SYSTEM ${CMAKE_JS_INC})
add_compile_definitions(NAPI_CPP_EXCEPTIONS NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS)
# The last three let plain loops be vectorised; none of them reorders arithmetic unasked.
add_compile_options(
  -Wall -Wextra $<$<BOOL:${POLYSEME_WERROR}>:-Werror>
  -fopenmp-simd -fno-math-errno -fno-trapping-math)

function(find_sources variable)
  list(TRANSFORM ARGN REPLACE ".+" "native/\\0.cpp")
  file(GLOB found CONFIGURE_DEPENDS ${ARGN})
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

# What every build has, WebAssembly too.
find_sources(sources
  forward/* common/batch common/row_groups common/settings common/spec binding/arguments binding/fields)
add_library(portable OBJECT ${sources})

# What both addons have: threads, files and Node-API.
find_sources(sources
  common/scheduler common/service common/system
  binding/addon binding/job binding/mailbox binding/results binding/session binding/value)
add_library(hosted OBJECT EXCLUDE_FROM_ALL ${sources})

function(add_addon name)
  add_library(${name} SHARED ${ARGN} ${CMAKE_JS_SRC})
  set_target_properties(${name} PROPERTIES PREFIX "" SUFFIX ".node")
  target_link_libraries(${name} PRIVATE portable hosted ${CMAKE_JS_LIB})
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    # Node unloads an addon with the last worker that used it; LibTorch does not survive that.
    target_link_options(${name} PRIVATE -Wl,-z,nodelete)
  endif()
endfunction()

include(native/core/core.cmake)
if(NOT LIBTORCH)
  return()
endif()

find_sources(sources
  encoders/* heads/* ops/* runtime/* word2vec/* binding/torch_addon binding/training)
add_addon(polyseme ${sources})
target_include_directories(polyseme SYSTEM PRIVATE
  ${LIBTORCH}/include ${LIBTORCH}/include/torch/csrc/api/include)
target_precompile_headers(polyseme PRIVATE <ATen/core/Tensor.h>)
install(TARGETS polyseme LIBRARY DESTINATION .)

# The libraries are linked by name: Torch's own CMake package demands a CUDA toolkit for a CUDA
# LibTorch, and nothing here needs one.
target_link_directories(polyseme PRIVATE ${LIBTORCH}/lib)
target_link_libraries(polyseme PRIVATE torch_cpu c10)
if(EXISTS ${LIBTORCH}/lib/libtorch_cuda.so)
  include(native/cuda/cuda.cmake)
else()
  target_compile_definitions(polyseme PRIVATE POLYSEME_CUDA=false)
  # In a package, LibTorch's libraries lie beside the addon.
  set_target_properties(polyseme PROPERTIES INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)
endif()
