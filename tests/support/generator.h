#pragma once

#include <string>

namespace cuda_tidy {

/// Ways to write the same programs.
enum class Style : uint8_t { Plain, MisleadingNames, Reformatted, InHelpers };

/// A file of `count` functions that each allocate memory, pass the pointer on in random ways and use it.
/// Where the use is a fault, its line is marked with `// expect: CHECK`.
std::string generatePrograms(unsigned seed, int count, Style style);

} // namespace cuda_tidy
