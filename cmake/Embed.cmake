# embed_files(FUNCTION BASE FILE...) compiles files into the program, so that it works wherever it is moved.
# It defines `EmbeddedFiles cuda_tidy::FUNCTION()` (engine/support/embedded.h), with names relative to BASE.
function(embed_files function base)
  set(data "")
  set(entries "")
  set(paths "")
  foreach(name IN LISTS ARGN)
    string(MAKE_C_IDENTIFIER "embedded_${function}_${name}" symbol)
    file(SIZE "${base}/${name}" size)
    string(APPEND data
      "asm(R\"(.pushsection .rodata\n${symbol}: .incbin \"${base}/${name}\"\n.byte 0\n.popsection)\");\n"
      "extern \"C\" __attribute__((visibility(\"hidden\"))) const char ${symbol}[];\n")
    file(SHA1 "${base}/${name}" hash) # Makes compiler caches see a change of content.
    string(APPEND entries "    {\"${name}\", {${symbol}, ${size}}}, // ${hash}\n")
    list(APPEND paths "${base}/${name}")
  endforeach()
  set(source ${PROJECT_BINARY_DIR}/embedded/${function}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include "engine/support/embedded.h"
@data@
namespace cuda_tidy {
EmbeddedFiles @function@() {
  static const EmbeddedFile files[] = {
@entries@  };
  return files;
}
}
]])
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${paths})
  target_sources(${embedding_layer} PRIVATE ${source})
endfunction()
