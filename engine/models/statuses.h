#pragma once

#include "engine/ir/facts.h"

namespace cuda_tidy {

/// A library's status type.
struct StatusType {
  /// The enumeration's name, or its typedef's if it has none.
  llvm::StringRef tag;
  llvm::StringRef name;
  llvm::StringRef library;
  llvm::StringRef success;
  llvm::StringRef header;
  /// The function that turns a status into text, where there is one that returns it.
  llvm::StringRef describe;
};

inline constexpr uint8_t runtimeStatus = 1;

/// A nonzero number for each status type, by its tag or its name; 0 for other types.
uint8_t statusKind(llvm::StringRef typeName);
/// The kind of status that has this enumerator for success, or 0.
uint8_t statusKindOfSuccess(llvm::StringRef enumerator);
const StatusType& statusType(uint8_t kind);

} // namespace cuda_tidy
