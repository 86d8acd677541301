#include "engine/models/models.h"

#include "engine/models/assembly.h"
#include "engine/support/embedded.h"
#include "engine/support/error.h"
#include "engine/support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

namespace cuda_tidy {

EmbeddedFiles modelFiles();

namespace {

using llvm::StringRef;

/// `*` stands for any text.
bool matches(StringRef pattern, StringRef name) {
  const size_t star = pattern.find('*');
  if (star == StringRef::npos) return pattern == name;
  if (!name.consume_front(pattern.take_front(star))) return false;
  const auto [part, rest] = pattern.drop_front(star + 1).split('*');
  if (star + 1 + part.size() == pattern.size()) return name.ends_with(part);
  const size_t found = name.find(part);
  return found != StringRef::npos &&
         matches(pattern.drop_front(star + 1 + part.size()), name.drop_front(found + part.size()));
}

/// The lines of the model files.
class Library {
public:
  Library() {
    for (const EmbeddedFile& file : modelFiles()) {
      for (const StringRef line : llvm::split(file.text, '\n')) {
        if (line.empty() || line.starts_with("#")) continue;
        const auto [names, description] = line.split(": ");
        add(names.str(), description);
      }
    }
  }

  const Model* find(StringRef name) {
    const auto [known, isNew] = models_.try_emplace(name);
    std::optional<Model>& model = known->second;
    if (isNew) {
      for (const char* suffix : {"_ptds", "_ptsz", "_v2", "_v3"}) name.consume_back(suffix);
      llvm::SmallVector<StringRef, 2> descriptions = exact_.lookup(name);
      for (const auto& [pattern, description] : patterns_)
        if (matches(pattern, name)) descriptions.push_back(description);
      if (!descriptions.empty()) model = {.name = name.str()};
      for (const StringRef description : descriptions) describe(*model, description);
    }
    return model ? &*model : nullptr;
  }

private:
  /// Spells out each choice in braces.
  void add(const std::string& names, StringRef description) {
    const auto [before, rest] = StringRef(names).split('{');
    const auto [choices, after] = rest.split('}');
    if (!rest.empty())
      for (const StringRef choice : llvm::split(choices, ','))
        add((before + choice + after).str(), description);
    else if (before.contains('*'))
      patterns_.emplace_back(names, description);
    else
      exact_[names].push_back(description);
  }

  llvm::StringMap<llvm::SmallVector<StringRef, 2>> exact_;
  std::vector<std::pair<std::string, StringRef>> patterns_;
  llvm::StringMap<std::optional<Model>> models_;
};

} // namespace

const Model* findModel(StringRef name) {
  static Library library;
  return isAssembly(name) ? modelOfAssembly(name) : library.find(name);
}

Model readModel(StringRef name, StringRef description) {
  Model model;
  if (const Model* other = findModel(description); other && other->hasHostEffect())
    model = *other;
  else if (mayBeCudaName(description) && !description.contains('(') && description != "async")
    throw UserError(text("'{0}' is not a CUDA function that cuda-tidy knows", description));
  else
    describe(model, description);
  model.name = name;
  model.isFromUser = true;
  return model;
}

const Model* TypeModels::of(StringRef name) const {
  const auto own = described_.find(name);
  return own != described_.end() ? &own->second : findModel(name);
}

TypeModels::TypeModels(llvm::ArrayRef<Description> types) {
  for (const auto& [name, description] : types)
    described_.insert_or_assign(name, readModel(name, description));
}

Models::Models(llvm::ArrayRef<Description> functions) {
  for (const auto& [name, description] : functions)
    described_.insert_or_assign(name, readModel(name, description));
}

const Model* Models::of(const Callee& callee) {
  const Model* model = nullptr;
  if (const auto own = described_.find(callee.name); own != described_.end()) {
    // Other overloads are left to be judged by their bodies.
    if (!callee.typeLetters.empty() && misfitOf(own->second, callee).empty()) model = &own->second;
  } else if (callee.isLibrary || isAssembly(callee.name) || StringRef(callee.name).contains("::")) {
    // A library that is on the include path with -I is still known by its namespace.
    model = findModel(callee.name);
  }
  if (!model || !callee.isMethod) return model;
  const auto [shifted, isNew] = ofMethods_.try_emplace(model, *model);
  if (isNew) countObjectAsArgument(shifted->second);
  return &shifted->second;
}

void Models::requireFit(llvm::ArrayRef<const Unit*> units) const {
  if (described_.empty()) return;
  std::map<StringRef, std::string> misfits;
  for (const Unit* unit : units) {
    for (const Callee& callee : unit->callees) {
      const auto own = described_.find(callee.name);
      // Types that did not compile are not what the user described.
      if (own == described_.end() || callee.typeLetters.empty() || !unit->problems.empty()) continue;
      const std::string misfit = misfitOf(own->second, callee);
      if (const auto [known, isNew] = misfits.try_emplace(callee.name, misfit); misfit.empty())
        known->second.clear();
    }
  }
  for (const auto& [name, misfit] : misfits)
    if (!misfit.empty()) throw UserError(text("the description of '{0}' does not fit it: {1}", name, misfit));
}

bool isRuntimeName(StringRef name) {
  return name.consume_front("cuda") && !name.empty() && llvm::isUpper(name.front());
}

bool mayBeCudaName(StringRef name) {
  if (name.starts_with("cu") && !name.starts_with("cur") && !name.starts_with("cus")) return true;
  return name.contains("sync") || name.contains("Sync") ||
         llvm::any_of(
             std::array{"curand", "cusolver", "cusparse", "nccl", "nvml", "nvrtc", "threadIdx", "blockIdx"},
             [&](const char* prefix) { return name.starts_with(prefix); });
}

} // namespace cuda_tidy
