# find_package(CudaTidy) defines:
#
#   cuda_tidy_add_target(<name> [ALL] [PATHS <path>...] [OPTIONS <option>...])
#
# The target lints the paths, by default the current source folder, with this build's compile commands.
cmake_policy(VERSION 3.20)
find_program(CUDA_TIDY_EXECUTABLE cuda-tidy HINTS "${CMAKE_CURRENT_LIST_DIR}/../../../bin" REQUIRED)

function(_cuda_tidy_export_commands folder)
  get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  set_property(TARGET ${targets} PROPERTY EXPORT_COMPILE_COMMANDS ON)
  get_directory_property(children DIRECTORY "${folder}" SUBDIRECTORIES)
  foreach(child IN LISTS children)
    _cuda_tidy_export_commands("${child}")
  endforeach()
endfunction()

function(cuda_tidy_add_target name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "ALL" "" "PATHS;OPTIONS")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "cuda_tidy_add_target: unexpected arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  if(NOT arg_PATHS)
    set(arg_PATHS .)
  endif()
  set(all "")
  if(arg_ALL)
    set(all ALL)
  endif()
  # Deferred, so that it reaches the targets that are defined later too.
  cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _cuda_tidy_export_commands "${CMAKE_SOURCE_DIR}")
  add_custom_target(${name} ${all}
    COMMAND "${CUDA_TIDY_EXECUTABLE}" -p "${CMAKE_BINARY_DIR}" ${arg_PATHS} ${arg_OPTIONS}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    USES_TERMINAL VERBATIM)
endfunction()
