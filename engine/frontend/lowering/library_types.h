#pragma once

#include "engine/frontend/lowering/unit_lowering.h"

#include <clang/AST/DeclTemplate.h>

namespace cuda_tidy {

inline clang::QualType typeArgument(const clang::CXXRecordDecl& record, size_t index) {
  const auto* instance = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(&record);
  if (!instance || index >= instance->getTemplateArgs().size()) return {};
  const clang::TemplateArgument& argument = instance->getTemplateArgs()[index];
  return argument.getKind() == clang::TemplateArgument::Type ? argument.getAsType() : clang::QualType();
}

inline std::string className(clang::QualType type) {
  const clang::CXXRecordDecl* record = type.isNull() ? nullptr : type->getAsCXXRecordDecl();
  return record ? plainName(*record) : "";
}

inline std::string methodName(const clang::FunctionDecl& method) {
  return llvm::isa<clang::CXXConstructorDecl>(method) ? "constructor" : method.getNameAsString();
}

} // namespace cuda_tidy
