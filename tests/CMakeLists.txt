find_package(GTest REQUIRED)
include(GoogleTest)
include_directories(${PROJECT_SOURCE_DIR})

file(GLOB test_sources CONFIGURE_DEPENDS support/*.cpp *_test.cpp)
add_executable(cuda-tidy-tests ${test_sources})
target_link_libraries(cuda-tidy-tests PRIVATE core GTest::gmock GTest::gtest_main)
target_compile_options(cuda-tidy-tests PRIVATE -O0)
target_compile_definitions(cuda-tidy-tests PRIVATE CUDA_TIDY_BINARY="$<TARGET_FILE:cuda-tidy>"
                                                   CUDA_TIDY_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                   CUDA_TIDY_TEST_CACHE="${CMAKE_CURRENT_BINARY_DIR}/cache")
add_dependencies(cuda-tidy-tests cuda-tidy)
gtest_discover_tests(cuda-tidy-tests DISCOVERY_MODE PRE_TEST)

add_executable(cuda-tidy-benchmark benchmark/benchmark.cpp benchmark/measure.cpp)
target_link_libraries(cuda-tidy-benchmark PRIVATE core CLI11::CLI11)
target_compile_options(cuda-tidy-benchmark PRIVATE -O0)
target_compile_definitions(cuda-tidy-benchmark PRIVATE CUDA_TIDY_BINARY="$<TARGET_FILE:cuda-tidy>")
add_dependencies(cuda-tidy-benchmark cuda-tidy)

if(CUDA_TIDY_SANITIZER MATCHES fuzzer)
  add_subdirectory(fuzz)
endif()
