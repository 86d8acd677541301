#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace cuda_tidy {

/// Valid UTF-8, in which a byte that was not is read as Latin-1.
std::string toUtf8(llvm::StringRef bytes);

/// The length in UTF-16 code units, by which editors and SARIF count columns.
size_t utf16Length(llvm::StringRef bytes);

/// toUtf8() with everything that could steer a terminal, line ends too, written as <U+001B>.
std::string printable(llvm::StringRef bytes);

/// A file: URI for an absolute path, or a relative reference for a relative one.
std::string uriOfPath(llvm::StringRef path);

} // namespace cuda_tidy
