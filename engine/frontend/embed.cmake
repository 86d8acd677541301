embed_files(nvccPrelude ${CMAKE_CURRENT_LIST_DIR}/headers nvcc_prelude.cuh)
embed_files(openMpHeader ${CMAKE_CURRENT_LIST_DIR}/headers omp.cuh)

# Clang's builtin headers, without the large ones for other processors and languages.
set(builtin_folder ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include)
file(GLOB builtin_headers RELATIVE ${builtin_folder} ${builtin_folder}/*.h ${builtin_folder}/sanitizer/*_interface.h)
list(FILTER builtin_headers EXCLUDE REGEX "^(omp|opencl|altivec|vecintrin|hexagon|hvx|la?sx|riscv|wasm|vel|msa|__clang_(cuda|hip))")
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64")
  list(FILTER builtin_headers EXCLUDE REGEX "^arm")
endif()
embed_files(builtinHeaders ${builtin_folder} ${builtin_headers})
