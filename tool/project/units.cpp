#include "tool/project/units.h"

#include "engine/support/sources.h"

#include <llvm/ADT/STLExtras.h>

namespace cuda_tidy {
namespace {

/// Higher for a better unit to read `file` through.
std::pair<bool, size_t> suitability(const ProjectUnit& unit, llvm::StringRef file) {
  return {unit.command.language == Language::Cuda, commonFolder(file, unit.command.file).size()};
}

bool parsesAlike(const CompileCommand& first, const CompileCommand& second) {
  return first.language == second.language && first.parseFlags == second.parseFlags &&
         first.toolkit == second.toolkit && first.gccInstallation == second.gccInstallation &&
         first.gccVersion == second.gccVersion;
}

} // namespace

ProjectUnit& UnitSet::add(CompileCommand command, bool searchesTree) {
  Units& known = byFile_[command.file];
  for (ProjectUnit* unit : known) {
    if (!parsesAlike(unit->command, command)) continue;
    if (unit->command.arguments != command.arguments) unit->command.twins.push_back(std::move(command));
    return *unit;
  }
  ProjectUnit& unit = units_.emplace_back(ProjectUnit{.command = std::move(command)});
  known.push_back(&unit);
  unscanned_.push_back(&unit);
  if (searchesTree) searchingTree_.insert(&unit);
  return unit;
}

void UnitSet::scan(ProjectUnit& unit) {
  if (unit.scanned) return;
  scanner_.scan(unit, searchingTree_.contains(&unit));
  for (const std::string& header : unit.includes) includers_[header].push_back(&unit);
}

bool UnitSet::definesMain(llvm::StringRef file) {
  const llvm::StringRef text = sources_.read(file).value_or("");
  const llvm::StringLiteral name = "main";
  for (size_t at = text.find(name); at != llvm::StringRef::npos; at = text.find(name, at + 1)) {
    const llvm::StringRef before = text.take_front(at).rtrim();
    if (before.size() < at && (before.ends_with("int") || before.ends_with("auto")) &&
        text.substr(at + name.size()).ltrim().starts_with("("))
      return true;
  }
  return false;
}

void UnitSet::findFragments(const std::vector<ProjectUnit*>& sources) {
  for (ProjectUnit* unit : sources) scan(*unit);
  for (const ProjectUnit* unit : sources) {
    const std::string& file = unit->command.file;
    if (includerOf(file) && !definesMain(file)) fragments_.insert(unit);
  }
}

UnitSet::Units UnitSet::of(llvm::StringRef file) const {
  Units units = byFile_.lookup(file);
  llvm::erase_if(units, [&](const ProjectUnit* unit) { return isFragment(unit); });
  return units;
}

std::vector<ProjectUnit*> UnitSet::all() {
  std::vector<ProjectUnit*> units;
  for (ProjectUnit& unit : units_)
    if (!isFragment(&unit)) units.push_back(&unit);
  return units;
}

ProjectUnit* UnitSet::includerOf(llvm::StringRef file) {
  ProjectUnit* best = nullptr;
  for (ProjectUnit* unit : includers_.lookup(file))
    if (!isFragment(unit) && (!best || suitability(*unit, file) > suitability(*best, file))) best = unit;
  if (best) return best;
  // The likeliest first, so that a header in a large project does not cost a scan of all of it.
  std::erase_if(unscanned_, [](const ProjectUnit* unit) { return unit->scanned; });
  std::vector<std::pair<std::pair<bool, size_t>, size_t>> order;
  for (const auto [index, unit] : llvm::enumerate(unscanned_))
    order.emplace_back(suitability(*unit, file), index);
  llvm::sort(order, std::greater());
  for (const size_t index : llvm::make_second_range(order)) {
    scan(*unscanned_[index]);
    if (std::ranges::binary_search(unscanned_[index]->includes, file.str())) return unscanned_[index];
  }
  return nullptr;
}

const CompileCommand* UnitSet::nearestCommand(llvm::StringRef file, Language language) const {
  const ProjectUnit* nearest = nullptr;
  for (const ProjectUnit& unit : units_)
    if (!unit.command.guessed && unit.command.language == language &&
        (!nearest || suitability(unit, file) > suitability(*nearest, file)))
      nearest = &unit;
  return nearest ? &nearest->command : nullptr;
}

} // namespace cuda_tidy
