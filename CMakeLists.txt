cmake_minimum_required(VERSION 3.22)
project(cuda-tidy VERSION 0.1.0 DESCRIPTION "A linter for CUDA C++" LANGUAGES C CXX)

option(CUDA_TIDY_TESTS "Build the tests and the benchmark" ON)
option(CUDA_TIDY_WERROR "Treat compiler warnings as errors" OFF)
set(CUDA_TIDY_SANITIZER "" CACHE STRING "The value of -fsanitize=, if any")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(cmake/Llvm.cmake)
include(cmake/Embed.cmake)
include(cmake/Layers.cmake)
find_package(CLI11 REQUIRED)

# libstdc++ 12 trips Clang's deprecation warning inside its own std::stable_sort.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Wno-deprecated-declarations
                    -ffunction-sections -fdata-sections
                    $<$<BOOL:${CUDA_TIDY_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # With optimisation, these fire on correct code inside std::string's operator+ and destructor.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
endif()
add_link_options(LINKER:--gc-sections,--as-needed,--build-id)
if(CUDA_TIDY_SANITIZER)
  add_compile_options(-fsanitize=${CUDA_TIDY_SANITIZER} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${CUDA_TIDY_SANITIZER})
else()
  # Without PIE and the shared C++ runtime, the loader has next to nothing to relocate at start-up.
  add_link_options(-no-pie -static-libstdc++ -static-libgcc)
endif()

add_layer(support engine/support STATIC clang_libraries)
add_layer(ir engine/ir STATIC support)
add_layer(toolchain engine/toolchain STATIC support)
add_layer(models engine/models STATIC ir toolchain)
add_layer(edits engine/edits STATIC models)
add_layer(frontend engine/frontend STATIC edits)
add_layer(analysis engine/analysis STATIC edits)
# Object libraries, because checks register themselves.
add_layer(checks checks OBJECT analysis)
add_layer(tool tool OBJECT checks frontend ${CMAKE_DL_LIBS})
target_compile_definitions(tool PUBLIC CUDA_TIDY_VERSION="${PROJECT_VERSION}")

# All that a program needs to lint.
add_library(core INTERFACE)
target_link_libraries(core INTERFACE tool $<TARGET_OBJECTS:tool> $<TARGET_OBJECTS:checks>)

file(GLOB cli_sources CONFIGURE_DEPENDS tool/cli/*.cpp)
add_executable(cuda-tidy ${cli_sources})
target_link_libraries(cuda-tidy PRIVATE core CLI11::CLI11)

include(cmake/Package.cmake)

if(CUDA_TIDY_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
