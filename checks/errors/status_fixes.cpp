#include "checks/errors/status_fixes.h"

#include "checks/errors/checker_choice.h"
#include "checks/wording.h"
#include "engine/analysis/status/failure_handling.h"
#include "engine/edits/statement_edits.h"
#include "engine/ir/control_flow.h"
#include "engine/models/models.h"
#include "engine/support/text.h"

#include <llvm/ADT/StringExtras.h>

namespace cuda_tidy {
namespace {

class StatusFixer {
public:
  StatusFixer(const CheckContext& context, Site site)
      : context_(context), site_(site), call_(site.function().callOf(site.get())),
        choice_(context.analyses.get<CheckerChoice>()),
        file_(choice_.fileAt(context.sources, site.location().file)),
        first_(file_.tokenAt(site.get().span.begin)), last_(file_.tokenAt(site.get().span.end) - 1) {}

  /// A checker is host code, and a macro's definition serves other uses too.
  static bool isEditable(Site site) {
    return site.get().span && !site.function().callOf(site.get()).spelling &&
           site.function().side == Side::Host;
  }

  std::vector<Fix> checkLaunch() {
    const auto statement = StatementEdits::of(file_, first_, last_, call_.isBareBody);
    const auto checker = choice_.choose(context_, site_, runtimeStatus, {});
    if (!call_.isStatement || !statement || !checker) return {};
    std::string argument;
    if (checker->form == Checker::Form::Wrapper) argument = "cudaGetLastError()";
    if (checker->form == Checker::Form::Message) argument = "\"kernel launch failed\"";
    return fix("launch", *checker, statement->append(text("{0}({1});", checker->name, argument)));
  }

  std::vector<Fix> checkCall(const StatusUse& use) {
    if (call_.isStatement) return wrap(first_, last_);
    if (use.stored) return checkVariable(use);
    // assert(call == success), assert(success == call) and assert(!call)
    const llvm::StringRef success = statusType(call_.status).success;
    using Words = std::vector<llvm::StringRef>;
    for (const auto& [before, after] : {std::pair<Words, Words>{{"assert", "("}, {"==", success, ")"}},
                                        {{"assert", "(", success, "=="}, {")"}},
                                        {{"assert", "(", "!"}, {")"}}})
      if (words(first_ - before.size(), first_ - 1) == before &&
          words(last_ + 1, last_ + after.size()) == after)
        return wrap(first_ - before.size(), last_ + after.size());
    return {};
  }

private:
  [[nodiscard]] std::vector<llvm::StringRef> words(size_t first, size_t last) const {
    std::vector<llvm::StringRef> found;
    for (size_t token = first; token <= last && token < file_.tokens().size(); ++token)
      found.push_back(file_.word(token));
    return found;
  }

  /// Makes the statement from `first` to `last` a check of the call alone.
  std::vector<Fix> wrap(size_t first, size_t last) {
    const auto statement = StatementEdits::of(file_, first, last, call_.isBareBody);
    const auto checker = choice_.choose(context_, site_, call_.status, words(first_, last_));
    if (!statement || !checker) return {};
    return fix("status", *checker, statement->wrap(first_, last_, checker->name));
  }

  /// For `[TYPE] variable = call;`
  std::vector<Fix> checkVariable(const StatusUse& use) {
    const Function& function = site_.function();
    const Variable& variable = function.variables[variableOf(function, use.stored.get())];
    const llvm::StringRef name = file_.word(first_ - 2);
    if (file_.word(first_ - 1) != "=" || variable.type.kind != ScalarType::Status ||
        name != file_.text().slice(variable.name.begin, variable.name.end))
      return {};
    size_t first = first_ - 2;
    const bool isDeclaration = file_.tokens()[first].begin == variable.name.begin;
    while (isDeclaration && first > 0 &&
           (llvm::isAlpha(file_.word(first - 1).front()) || file_.word(first - 1) == "::"))
      --first;
    const auto statement = StatementEdits::of(file_, first, last_, /*isBareBody=*/false);
    const auto checker = choice_.choose(context_, site_, call_.status, {name});
    if (!statement || !checker) return {};

    // The project's macro may have a variable of the same name. The assignment can go if nothing reads it.
    const bool isDead = use.overwritten && !use.isUsed() && !use.assertion && use.overwritten.op > site_.op &&
                        !file_.directiveIn(site_.get().span.end, use.overwritten.get().span.begin);
    if (checker->definition && isDead && !isDeclaration) return wrap(first, last_);
    return fix("status", *checker, statement->append(text("{0}({1});", checker->name, name)));
  }

  std::vector<Fix> fix(const char* what, const ChosenChecker& checker, std::vector<Edit> edits) const {
    if (checker.definition) edits.insert(edits.begin(), *checker.definition);
    return {{.title = text("Check the {0} with {1}{2}", what, checker.definition ? "a new macro " : "",
                           checker.name),
             .edits = std::move(edits),
             .certain = checker.carriesOn || !context_.analyses.get<FailureHandling>().mayBeExpected(
                                                 site_, checker.reaction == Checker::Reaction::Returns)}};
  }

  const CheckContext& context_;
  Site site_;
  const CallSite& call_;
  CheckerChoice& choice_;
  const EditableFile& file_;
  /// The tokens of the call.
  size_t first_;
  size_t last_;
};

} // namespace

std::vector<Fix> fixesForCall(const CheckContext& context, Site call, const StatusUse& use) {
  if (!StatusFixer::isEditable(call) || use.ignoredBy) return {};
  std::vector<Fix> fixes = StatusFixer(context, call).checkCall(use);
  // The program deals with the failure on another path, or prints nothing about one that is routine.
  const Model* model = context.analyses.program().modelAt(call);
  if (use.isUsed() || (model && model->failsRoutinely() && !use.assertion))
    for (Fix& fix : fixes) fix.certain = false;
  return fixes;
}

std::vector<Fix> fixesForLaunch(const CheckContext& context, Site launch) {
  return StatusFixer::isEditable(launch) ? StatusFixer(context, launch).checkLaunch() : std::vector<Fix>();
}

} // namespace cuda_tidy
