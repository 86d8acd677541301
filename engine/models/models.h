#pragma once

// Finds the model of a function or a type by its name.

#include "engine/models/description.h"
#include "engine/models/model.h"
#include "engine/models/statuses.h"

#include <map>

namespace cuda_tidy {

/// What the files in engine/models/data say about a qualified name; null if nothing.
const Model* findModel(llvm::StringRef name);

/// The model that a user's description gives. It may just name a function that has one. Throws UserError.
Model readModel(llvm::StringRef name, llvm::StringRef description);

/// The models of one program's callees: the user's, and else the built-in ones.
class Models {
public:
  explicit Models(llvm::ArrayRef<Description> functions);
  const Model* of(const Callee& callee);
  /// Throws UserError for a description that fits none of the functions of its name that the units call.
  void requireFit(llvm::ArrayRef<const Unit*> units) const;

private:
  std::map<std::string, Model, std::less<>> described_;
  std::map<const Model*, Model> ofMethods_;
};

/// The same for classes.
class TypeModels {
public:
  explicit TypeModels(llvm::ArrayRef<Description> types);
  [[nodiscard]] const Model* of(llvm::StringRef name) const;
  [[nodiscard]] bool hasOwn() const { return !described_.empty(); }

private:
  std::map<std::string, Model, std::less<>> described_;
};

/// Whether a callee's name is the text of inline assembly.
inline bool isAssembly(llvm::StringRef name) { return name.starts_with("asm "); }
/// Whether the name is in the runtime's namespace: cudaMalloc, but not cuda_helper.
bool isRuntimeName(llvm::StringRef name);
/// A quick test that every name of the CUDA libraries and of the thread model passes, and few others do.
bool mayBeCudaName(llvm::StringRef name);

} // namespace cuda_tidy
