#include "support/sources.h"
#include "tool/report/nolint.h"

using namespace cuda_tidy;

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  Sources sources({{"/a.cu", std::string(data, size)}});
  for (const Suppression& suppression : readSuppressions("/a.cu", sources)) {
    const Location& location = suppression.location;
    if (location.begin > location.end || location.end > size) abort();
    std::ignore = suppression.hides({.check = "unchecked-call", .location = location}, sources);
  }
  return 0;
}
