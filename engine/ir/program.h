#pragma once

#include "engine/ir/facts.h"
#include "engine/support/location.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringSet.h>

#include <vector>

namespace cuda_tidy {

struct Model;
struct Routine;

/// One op of one function.
struct Site {
  const Routine* routine = nullptr;
  OpId op = 0;

  explicit operator bool() const { return routine != nullptr; }
  [[nodiscard]] const Op& get() const;
  [[nodiscard]] const Function& function() const;
  [[nodiscard]] Location location() const;
  bool operator==(const Site&) const = default;
};

/// An op, and the calls that led to it, innermost first.
struct CallPath {
  Site site;
  std::vector<Site> calls;
};

/// A unit's place in the program.
struct LinkedUnit {
  const Unit* facts = nullptr;
  /// The executable or library that it is built for, if known.
  std::string target;
  /// Findings are wanted from it. The others only show how it is used.
  bool isRequested = true;
  /// The same file as the device sees it, where that differs. It is linked to no other unit.
  bool isDeviceView = false;
  /// Another unit is this one's device view.
  bool hasDeviceView = false;
};

/// A function in the program.
struct Routine {
  const Function* function = nullptr;
  const LinkedUnit* unit = nullptr;
  /// Counts from 0 over the whole program.
  uint32_t id = 0;
  /// Its findings are wanted.
  bool isReported = false;
  /// The calls and launches that name it.
  std::vector<Site> callers;
  /// Where its address is taken for something else.
  std::vector<Site> references;

  [[nodiscard]] const Unit& facts() const { return *unit->facts; }
  [[nodiscard]] Location location(Span span) const;
};

/// What a call or a launch reaches.
struct Target {
  /// Null for an indirect call.
  const Callee* callee = nullptr;
  const Model* model = nullptr;
  /// The definition, for a direct call of the project's code.
  const Routine* routine = nullptr;
  /// What a virtual or indirect call may reach.
  llvm::SmallVector<const Routine*, 2> candidates;

  [[nodiscard]] bool isLibrary() const { return callee && callee->isLibrary; }
};

/// Units joined as a linker would join them. One database can hold many programs, which are kept apart.
class Program {
public:
  /// What a function is described to do; null if it is not.
  using ModelFinder = llvm::function_ref<const Model*(const Callee&)>;

  /// `reportedFiles` holds canonical paths.
  Program(std::vector<LinkedUnit> units, const llvm::StringSet<>& reportedFiles, ModelFinder modelOf);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  [[nodiscard]] const std::vector<LinkedUnit>& units() const { return units_; }
  [[nodiscard]] const std::vector<Routine>& routines() const { return routines_; }
  /// The reported functions that run on the host, and those that run on the device as the device sees them.
  [[nodiscard]] const std::vector<const Routine*>& reportedHostCode() const { return hostCode_; }
  [[nodiscard]] const std::vector<const Routine*>& reportedDeviceCode() const { return deviceCode_; }

  /// The common parts of the reported templates that nothing instantiates.
  [[nodiscard]] const std::vector<const Routine*>& reportedCommonParts() const { return commonParts_; }

  /// For a Call or a Launch.
  [[nodiscard]] Target target(Site call) const;
  /// Null unless the site is a Call of a function that has a model.
  [[nodiscard]] const Model* modelAt(Site site) const;
  /// By callee; null for one that has none.
  [[nodiscard]] llvm::ArrayRef<const Model*> modelsOf(const LinkedUnit& unit) const {
    return linksOf(unit).models;
  }
  /// For entry `callee` of the unit that holds `from`.
  [[nodiscard]] Target target(const Routine& from, uint32_t callee) const;
  /// The virtual and indirect calls that may reach `routine`.
  [[nodiscard]] std::vector<Site> indirectCallers(const Routine& routine) const;

  /// Those of them that can reach nothing else, so that an analysis follows them.
  [[nodiscard]] std::vector<Site> onlyCandidateCalls(const Routine& routine) const;

  /// Whether a copy or another instance of the function is called or referred to.
  [[nodiscard]] bool hasUsedTwin(const Routine& routine) const;
  /// Whether the two can be parts of one program.
  [[nodiscard]] bool canLink(const LinkedUnit& from, const LinkedUnit& to) const;
  /// Whether the unit is known to be part of a program with a main, so that all its users are in sight.
  [[nodiscard]] bool isInExecutable(const LinkedUnit& unit) const {
    return linksOf(unit).hasMain || linksOf(unit).isInExecutable;
  }
  /// The kernel as the device sees it, if its unit was parsed that way too; else the kernel itself.
  [[nodiscard]] const Routine& asDeviceSees(const Routine* kernel) const;
  /// Null if the unit has none.
  [[nodiscard]] const Routine* initializerOf(const LinkedUnit& unit) const;
  /// The same for every unit that names the variable.
  [[nodiscard]] std::pair<const LinkedUnit*, const Global*> definitionOf(const Routine& from,
                                                                         uint32_t global) const;

private:
  struct Links {
    uint32_t firstRoutine = 0;
    bool hasMain = false;
    bool isInExecutable = false;
    std::vector<const Routine*> definitions;
    std::vector<const Model*> models;
  };

  [[nodiscard]] const Links& linksOf(const LinkedUnit& unit) const { return links_[&unit - units_.data()]; }
  template <class Candidate>
  const Candidate* nearest(const LinkedUnit& from, llvm::ArrayRef<Candidate> candidates) const;
  void resolveCallees(ModelFinder modelOf);
  void findCallers(const Routine& routine);

  std::vector<LinkedUnit> units_;
  std::vector<Links> links_;
  std::vector<Routine> routines_;
  std::vector<const Routine*> hostCode_;
  std::vector<const Routine*> deviceCode_;
  std::vector<const Routine*> commonParts_;
  llvm::DenseMap<Symbol, llvm::SmallVector<std::pair<const LinkedUnit*, const Global*>, 1>> globals_;
  llvm::DenseMap<Symbol, std::vector<const Routine*>> bySignature_;
  llvm::DenseMap<Symbol, std::vector<Site>> indirectCalls_;
  llvm::DenseSet<Symbol> usedDefinitions_;
};

inline const Function& Site::function() const { return *routine->function; }
inline const Op& Site::get() const { return function().ops[op]; }
inline Location Site::location() const { return routine->location(get().span); }

/// Calls `visit` with each op of `routine`.
template <class Visit> void forEachOp(const Routine& routine, Visit visit) {
  const std::vector<Op>& ops = routine.function->ops;
  for (OpId id = 0; id < ops.size(); ++id) visit(Site{&routine, id}, ops[id]);
}

} // namespace cuda_tidy
