# add_layer(NAME FOLDER TYPE USES...) makes a library of the sources in FOLDER. It sees its own headers and those of
# the layers that it uses, and no others, so an include in the wrong direction fails the build.
function(add_layer name folder type)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/tool/cli/[^/]*$")
  add_library(${name} ${type} ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})

  set(view ${PROJECT_BINARY_DIR}/layers/${name})
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${view}/${parent})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${view}/${folder} SYMBOLIC)
  target_include_directories(${name} PUBLIC ${view})

  set(embedding_layer ${name})
  file(GLOB_RECURSE embed_lists CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/embed.cmake)
  foreach(list IN LISTS embed_lists)
    include(${list})
  endforeach()
endfunction()
