#include "engine/models/assembly.h"

#include <llvm/ADT/StringExtras.h>

#include <map>

namespace cuda_tidy {
namespace {

using llvm::StringRef;

std::string descriptionOf(StringRef assembly) {
  llvm::SmallVector<StringRef> statements = statementsOf(assembly);
  llvm::erase(statements, "");
  const auto hasAny = [&](std::initializer_list<StringRef> patterns) {
    return llvm::any_of(statements, [&](StringRef statement) {
      return llvm::any_of(patterns, [&](StringRef pattern) { return hasParts(statement, pattern); });
    });
  };
  const bool isPlain = statements.size() == 1 && !assembly.contains('@');
  if (isPlain && statements.front() == "bar.sync 0") return "barrier()";
  if (isPlain && hasAny({"mov"}) && statements.front().ends_with("%laneid")) return "lane()";
  if (isPlain && hasAny({"exit", "trap"})) return "trap()";
  const bool mayOrder = hasAny(
      {"exit", "trap", "bar", "barrier", "mbarrier", "membar", "fence", "sync", "async", "shared", "st"});
  return std::string(mayOrder ? "opaque()" : "inert()") +
         (hasAny({"ld", "st", "cp.async", "atom", "red"}) ? " dereferences" : "");
}

} // namespace

const Model* modelOfAssembly(StringRef assembly) {
  static std::map<std::string, Model> models;
  const auto [known, isNew] = models.try_emplace(descriptionOf(assembly));
  if (isNew) describe(known->second, known->first);
  return &known->second;
}

llvm::SmallVector<StringRef> statementsOf(StringRef assembly) {
  llvm::SmallVector<StringRef> statements;
  llvm::SplitString(assembly.split(' ').second, statements, ";\n");
  for (StringRef& statement : statements) {
    statement = statement.trim(" \t{}");
    if (const auto [label, rest] = statement.split(": "); !rest.empty()) statement = rest.ltrim();
    if (statement.starts_with("@")) statement = llvm::getToken(statement).second.ltrim();
  }
  return statements;
}

bool hasParts(StringRef statement, StringRef pattern) {
  const auto parts = llvm::split(llvm::getToken(statement).first, '.');
  return llvm::all_of(llvm::split(pattern, '.'),
                      [&](StringRef part) { return llvm::is_contained(parts, part); });
}

} // namespace cuda_tidy
