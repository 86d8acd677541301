# Defines clang_libraries: Clang and LLVM linked statically, which starts 3x faster than the shared
# libraries and leaves a binary that needs no LLVM installed.
set(ZLIB_USE_STATIC_LIBS ON)
find_package(LLVM 22.1 CONFIG HINTS /usr/lib/llvm-22)
if(NOT LLVM_FOUND OR NOT EXISTS ${LLVM_LIBRARY_DIR}/libclangSema.a)
  message(FATAL_ERROR "cuda-tidy is built with the static libraries of LLVM and Clang 22, which were not found. "
                      "`make` installs them; docs/building.md names the packages. "
                      "If they are in an unusual place, add it to CMAKE_PREFIX_PATH.")
endif()

set(clang_archives Tooling Format ToolingInclusions ToolingCore Frontend Driver Options Parse Serialization
                   Sema APINotes AnalysisLifetimeSafety Analysis Edit ASTMatchers AST Rewrite Lex Support Basic)
list(TRANSFORM clang_archives REPLACE ".+" "${LLVM_LIBRARY_DIR}/libclang\\0.a")
llvm_map_components_to_libnames(llvm_archives support supportlsp option object targetparser profiledata
                                frontendopenmp frontendhlsl frontenddriver windowsdriver plugins)

# Distributions link LLVM to shared libraries that a user's machine may lack. Nothing here calls Z3.
get_target_property(support_libraries LLVMSupport INTERFACE_LINK_LIBRARIES)
list(FILTER support_libraries EXCLUDE REGEX "z3")
list(TRANSFORM support_libraries REPLACE "zstd::libzstd_shared" "zstd::libzstd_static")
set_target_properties(LLVMSupport PROPERTIES INTERFACE_LINK_LIBRARIES "${support_libraries}")

add_library(clang_libraries INTERFACE)
target_include_directories(clang_libraries SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(clang_libraries INTERFACE ${clang_archives} ${llvm_archives})
