#pragma once

#include <array>
#include <string>

namespace cuda_tidy {

struct Gcc {
  /// The folder that selects its C++ library, such as /usr/lib/gcc/x86_64-linux-gnu/12; empty if none is
  /// found.
  std::string installation;
  std::array<int, 3> version{};
};

/// The 12 of g++-12; 0 if the name has no version.
int versionInName(const std::string& program);

/// The GCC that `program` is, or whose library it uses: by default the system's newest. It reads files and
/// runs nothing.
Gcc gccOf(const std::string& program);

} // namespace cuda_tidy
