cmake_minimum_required(VERSION 3.22)
project(histogram LANGUAGES CUDA)

add_executable(histogram src/main.cu src/count.cu)
target_include_directories(histogram PRIVATE include)
set_target_properties(histogram PROPERTIES CUDA_STANDARD 17 CUDA_ARCHITECTURES 80-real)
