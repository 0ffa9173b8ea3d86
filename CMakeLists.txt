cmake_minimum_required(VERSION 3.20)
project(polyseme LANGUAGES CXX)

set(LIBTORCH "" CACHE PATH "LibTorch, or a PyTorch package folder: it holds include/ and lib/")
option(POLYSEME_WERROR "Treat warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS native/*.cpp)
list(FILTER sources EXCLUDE REGEX /native/cuda/[^/]*$)
add_library(polyseme SHARED ${sources} ${CMAKE_JS_SRC})
set_target_properties(polyseme PROPERTIES PREFIX "" SUFFIX ".node")

target_include_directories(polyseme PRIVATE native)
target_include_directories(polyseme SYSTEM PRIVATE
  ${CMAKE_JS_INC} ${LIBTORCH}/include ${LIBTORCH}/include/torch/csrc/api/include)
target_precompile_headers(polyseme PRIVATE <ATen/core/Tensor.h>)
target_compile_definitions(polyseme PRIVATE
  NAPI_CPP_EXCEPTIONS NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS)
# The last three let plain loops be vectorised; none of them reorders arithmetic unasked.
target_compile_options(polyseme PRIVATE
  -Wall -Wextra $<$<BOOL:${POLYSEME_WERROR}>:-Werror>
  -fopenmp-simd -fno-math-errno -fno-trapping-math)

# The libraries are linked by name: Torch's own CMake package demands a CUDA toolkit for a CUDA
# LibTorch, and nothing here needs one.
target_link_directories(polyseme PRIVATE ${LIBTORCH}/lib)
target_link_libraries(polyseme PRIVATE torch_cpu c10 ${CMAKE_JS_LIB})
if(EXISTS ${LIBTORCH}/lib/libtorch_cuda.so)
  include(native/cuda/cuda.cmake)
else()
  target_compile_definitions(polyseme PRIVATE POLYSEME_CUDA=false)
  # In a package, LibTorch's libraries lie beside the addon.
  set_target_properties(polyseme PROPERTIES INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)
endif()
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # Node unloads an addon with the last worker that used it; LibTorch does not survive that.
  target_link_options(polyseme PRIVATE -Wl,-z,nodelete)
endif()

install(TARGETS polyseme LIBRARY DESTINATION .)
