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

# An object library, because checks and subcommands register themselves.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS support/*.cpp checks/*.cpp tool/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/tool/cli/[^/]*$")
add_library(core OBJECT ${core_sources})
target_include_directories(core PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(core PUBLIC CUDA_TIDY_VERSION="${PROJECT_VERSION}")
target_link_libraries(core PUBLIC clang_libraries ${CMAKE_DL_LIBS})

file(GLOB_RECURSE embed_lists CONFIGURE_DEPENDS checks/embed.cmake tool/embed.cmake)
foreach(list IN LISTS embed_lists)
  include(${list})
endforeach()

file(GLOB cli_sources CONFIGURE_DEPENDS tool/cli/*.cpp)
add_executable(cuda-tidy ${cli_sources})
target_link_libraries(cuda-tidy PRIVATE core CLI11::CLI11)

include(cmake/Package.cmake)

if(CUDA_TIDY_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
