# What a CUDA LibTorch adds to the build. It needs CUDA's headers, but no CUDA compiler.
set(CUDA_HEADERS "" CACHE PATH "A folder that holds the include/ of CUDA's runtime and NVRTC")

file(GLOB cuda_sources CONFIGURE_DEPENDS native/cuda/*.cpp)
target_sources(polyseme PRIVATE ${cuda_sources})
target_compile_definitions(polyseme PRIVATE POLYSEME_CUDA=true)
file(GLOB cuda_includes ${CUDA_HEADERS}/include ${CUDA_HEADERS}/*/include)
target_include_directories(polyseme SYSTEM PRIVATE ${cuda_includes})

# The kernels go in as text, for NVRTC.
foreach(program attention normalise)
  foreach(part common.cu ${program}_arguments.h ${program}.cu)
    file(READ native/cuda/${part} text)
    string(APPEND ${program}_source "${text}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS native/cuda/${part})
  endforeach()
endforeach()
configure_file(native/cuda/sources.h.in generated/cuda/sources.h @ONLY)
target_include_directories(polyseme PRIVATE ${CMAKE_BINARY_DIR}/generated)

# CUDA's libraries lie in LibTorch's own folder or, for PyTorch, in packages beside it. The addon
# looks for them all through a link named libtorch beside it, so it can be moved to another machine.
set(folders lib ../nvidia/cu13/lib ../nvidia/cuda_runtime/lib ../nvidia/cuda_nvrtc/lib)
foreach(library cudart nvrtc nvrtc-builtins)
  list(TRANSFORM folders PREPEND ${LIBTORCH}/ OUTPUT_VARIABLE patterns)
  list(APPEND patterns ${CUDA_HEADERS}/lib64)
  list(TRANSFORM patterns APPEND /lib${library}.so.*)
  file(GLOB found ${patterns})
  if(NOT found)
    message(FATAL_ERROR "Cannot find lib${library} beside ${LIBTORCH}. Set CUDA_HOME to a CUDA toolkit.")
  endif()
  list(GET found 0 first)
  list(APPEND cuda_libraries ${first})
endforeach()
list(TRANSFORM folders PREPEND $ORIGIN/libtorch/)
set_target_properties(polyseme PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "${folders}")
# Nothing calls nvrtc-builtins by name, and NVRTC finds it only if it is loaded already.
target_link_libraries(polyseme PRIVATE
  -Wl,--no-as-needed torch_cuda c10_cuda ${cuda_libraries} -Wl,--as-needed)
