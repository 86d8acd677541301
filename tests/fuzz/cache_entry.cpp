#include "engine/frontend/frontend.h"
#include "tool/run/serialization.h"

using namespace cuda_tidy;

/// Whatever is accepted must be written back as it came.
template <class T> static void roundTrip(llvm::StringRef bytes) {
  if (const std::optional<T> value = deserialize<T>(bytes); value && serialize(*value) != bytes) abort();
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  roundTrip<Parsed>({data, size});
  roundTrip<Precompiled>({data, size});
  roundTrip<Inputs>({data, size});
  return 0;
}
