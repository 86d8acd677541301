#include "engine/support/sources.h"
#include "tool/report/nolint.h"

using namespace cuda_tidy;

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  Sources sources({{"/a.cu", std::string(data, size)}});
  const Suppressions suppressions("/a.cu", sources);
  for (const Suppression& suppression : suppressions.all()) {
    const Location& location = suppression.location;
    if (location.begin > location.end || location.end > size) abort();
    std::ignore = suppressions.hiding({.check = "unchecked-call", .location = location});
  }
  return 0;
}
