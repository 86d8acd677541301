// What each of the host's ops does, and which calls are followed.

#include "engine/analysis/host/interpreter.h"

#include "engine/analysis/host/call_summaries.h"
#include "engine/analysis/host/external_calls.h"
#include "engine/analysis/host/host_control.h"
#include "engine/analysis/host/origins.h"
#include "engine/models/models.h"

#include <llvm/Support/SaveAndRestore.h>
#include <llvm/Support/TimeProfiler.h>

namespace cuda_tidy::host {
namespace {

/// The steps of one run. Past half of them, no more calls are followed.
constexpr size_t stepBudget = 600'000;
/// What the checks may then spend on conditions.
constexpr size_t workOnLaunches = 200'000;
constexpr int deepestCall = 24;
/// Up to these sizes a function is always followed: any at all, and one that uses CUDA.
constexpr uint32_t smallFunction = 400;
constexpr uint32_t mediumFunction = 3000;

Family familyOf(Space space) {
  if (space == Space::Pageable) return Family::Malloc;
  return space == Space::Pinned ? Family::Pinned : Family::Device;
}

class Interpreter : HostControl {
public:
  Interpreter(Run& run, Ownership& ownership)
      : HostControl(run, ownership), work_(run), accesses_(run, ownership, work_),
        launcher_(run, accesses_, ownership, work_), external_(run, accesses_, ownership, work_, launcher_) {}

  void runAlone(const Routine& root) {
    if (const Routine* initializer = program_.initializerOf(*root.unit);
        initializer && root.function->isMain())
      follow(*initializer, {});
    llvm::SmallVector<TermId> parameters;
    for (const Variable& parameter :
         llvm::ArrayRef(root.function->variables).take_front(root.function->parameterCount)) {
      // Callers that did not follow the call may pass only some numbers.
      const bool isChosen = parameter.type != pointerType && !root.callers.empty();
      parameters.push_back(terms_.fresh(isChosen ? TermKind::External : TermKind::Input, parameter.type));
      names().try_emplace(parameters.back(), root.location(parameter.name));
    }
    if (cursor_.reach != Predicate::Never) follow(root, parameters);
  }

private:
  llvm::DenseMap<TermId, Location>& names() { return run_.result.values->names; }

  TermId execute(const Op& op, Arguments in) override {
    switch (op.kind) {
    case OpKind::Text: {
      const TermId text = run_.objects.add({.space = Space::Pageable,
                                            .family = Family::Variable,
                                            .origin = run_.here(),
                                            .bytes = terms_.constant(op.number)});
      memory_.fill(text, literalText(), Predicate::Always, Memory::Extent::Array);
      return text;
    }
    case OpKind::New:
      return run_.objects.add({.space = Space::Pageable,
                               .family = Family::New,
                               .origin = run_.here(),
                               .bytes = in[0],
                               .wasWritten = false});
    case OpKind::Local: return addressOfVariable(op.number);
    case OpKind::Global: return accesses_.addressOfGlobal(op.number);
    case OpKind::Storage: return external_.elementsOf(in[0], static_cast<Space>(op.number), in[1]);
    case OpKind::Load: return load(op, in[0]);
    case OpKind::Store:
      accesses_.byHost(in[0], /*writes=*/true);
      // Floating-point numbers are not followed, but one can take a pointer's place in a union.
      if (op.type.kind != ScalarType::Other || op.number == sizeof(void*)) accesses_.store(in[0], in[1]);
      break;
    case OpKind::CopyObject:
      accesses_.byHost(in[1], /*writes=*/false);
      accesses_.byHost(in[0], /*writes=*/true);
      accesses_.copy(in[0], in[1]);
      break;
    case OpKind::Zero: accesses_.forget(in[0], Memory::Extent::Object, terms_.constant(0)); break;
    case OpKind::Forget: accesses_.forget(in[0]); break;
    case OpKind::Release:
      // A second operand is the deleter of the smart pointer that takes it over.
      if (in.size() == 2) tryDeleter(in[1], in[0]);
      op.number == 0 ? accesses_.expose(in[0]) : ownership_.handOver(in[0]);
      break;
    case OpKind::EndLifetime: accesses_.endLifetime(in[0]); break;
    case OpKind::Delete:
      // With a Family for its number, a smart pointer will free it as such, but not yet.
      if (op.number == 0)
        accesses_.free(in[0], Family::New);
      else if (const Pointee memory = run_.describe(in[0]); !memory.freed)
        run_.events.deallocations.push_back(
            {.path = cursor_.callPath(), .family = static_cast<Family>(op.number), .memory = memory});
      break;
    case OpKind::Call: return call(in.front(), in.drop_front());
    case OpKind::Launch: launcher_.launch(in); break;
    case OpKind::Opaque:
      for (uint32_t index = 0; index < frame().variables.size(); ++index)
        if (frame().variables[index] != undefined) addressOfVariable(index);
      budget_.spend(frame().variables.size());
      external_.lostCode();
      [[fallthrough]];
    default: return terms_.unknown(op.type);
    }
    return undefined;
  }

  /// A size that is read from a call takes the name of the variable that it is put in.
  void noteAssignment(TermId value) override {
    while (terms_[value].kind == TermKind::Convert) value = terms_[value].a;
    if (terms_[value].kind == TermKind::Input && value >= frame().firstTerm && renamed_.insert(value).second)
      names()[value] = frame().routine.location(frame().function.variables[run_.here().get().number].name);
  }

  void noteArithmetic(TermId left, TermId right) override {
    if (frame().routine.isReported && left != undefined &&
        noted_.insert({&run_.here().get(), left, right}).second)
      run_.events.arithmetic.push_back({run_.path(), run_.here(), left, right});
  }

  TermId literalText() {
    if (literalText_ == undefined) literalText_ = terms_.fresh(TermKind::External);
    return literalText_;
  }

  TermId addressOfVariable(uint32_t index) {
    const TermId address = frame().variables[index];
    const Variable& declared = frame().function.variables[index];
    if (!run_.objects.find(address))
      run_.objects[address] = {.space = Space::Pageable,
                               .family = Family::Variable,
                               .origin = run_.here(),
                               .name = declared.name,
                               .bytes = declared.bytes != 0 ? terms_.constant(declared.bytes) : undefined,
                               .isArray = declared.isArray,
                               .wasWritten = false};
    return address;
  }

  TermId load(const Op& op, TermId address) {
    const bool isVariable = frame().function.operand(op, 0).kind == OpKind::Local;
    if (!isVariable || op.span) accesses_.byHost(address, /*writes=*/false);
    if (op.type.kind == ScalarType::Other && op.number != sizeof(void*)) return terms_.unknown();
    const TermId value = run_.load(address, op.type);
    const Term term = terms_[value];
    if (term.kind == TermKind::Load && term.has(HasInput) && op.span)
      names().try_emplace(value, run_.here().location());
    const bool isUnknown =
        term.kind == TermKind::Load || term.kind == TermKind::Derived || term.kind == TermKind::Unknown;
    if (isUnknown && !isVariable && (op.type == pointerType || op.type == sizeType) &&
        !run_.objects.find(value))
      inferSpace(value);
    return value;
  }

  void inferSpace(TermId pointer) {
    // Code that can run on either side may be given its objects only by kernels.
    if (run_.result.root->function->side != Side::Host) return;
    const std::optional<Origins::Origin> origin = analyses_.get<Origins>().of(run_.here());
    if (origin) run_.result.originsRead.push_back(run_.here());
    if (origin && origin->site)
      run_.objects[pointer] = {.space = origin->space,
                               .family = origin->site.get().kind == OpKind::Storage ? Family::Unknown
                                                                                    : familyOf(origin->space),
                               .origin = origin->site,
                               .isInferred = true};
  }

  TermId follow(const Routine& callee, Arguments arguments) {
    run_.result.functionsRead.insert(&callee);
    // The outermost reported function is named, since the steps are spent on all that it calls.
    const llvm::SaveAndRestore blamed(budget_.routine,
                                      budget_.routine->isReported ? budget_.routine : &callee);
    const Predicate entry = cursor_.reach;
    const Frame ended = enter(callee, arguments);
    simplifyReach(entry);
    ownership_.endFrame(ended);
    return ended.result == undefined ? terms_.unknown(callee.function->result) : ended.result;
  }

  const CallSummaries::Summary& summaryOf(const Routine& routine) {
    run_.result.functionsRead.insert(&routine);
    return analyses_.get<CallSummaries>().of(routine);
  }

  TermId call(TermId function, Arguments given) {
    llvm::SmallVector<TermId, 8> arguments(given);
    Target target = program_.target(run_.here());
    if (!target.callee) {
      // A function pointer, or a closure that is held by a pointer or a std::function.
      const bool isClosure = terms_[function].kind != TermKind::Function;
      if (Target held = run_.targetOf(isClosure ? run_.load(terms_.member(function, callMember)) : function);
          held.callee) {
        target = std::move(held);
        if (isClosure) arguments.insert(arguments.begin(), function);
      } else {
        accesses_.expose(function);
      }
    } else if (target.candidates.size() == 1) {
      target.routine = target.candidates.front();
    }
    if (target.model && target.model->hasHostEffect() && arguments.size() == given.size())
      return external_.modelled(target, given);
    if (target.routine && isWorthFollowing(*target.routine, arguments))
      return follow(*target.routine, arguments);
    if (target.isLibrary() || (target.callee && isAssembly(target.callee->name)))
      return external_.library(target, given);
    if (target.routine) target.candidates = {target.routine};
    return external_.unseen(given, !target.routine || summaryOf(*target.routine).usesCuda,
                            llvm::any_of(target.candidates, [&](const Routine* each) {
                              return summaryOf(*each).inspectsPointers;
                            }));
  }

  bool isWorthFollowing(const Routine& callee, Arguments arguments) {
    if (callee.function->side == Side::Kernel || callee.function->isPattern || isRunning(callee) ||
        !isOfInterest(callee, arguments))
      return false;
    if (callDepth() <= deepestCall && budget_.isUnder(2)) return true;
    if (summaryOf(callee).usesCuda)
      budget_.skip(callDepth() > deepestCall
                       ? "memory is not followed through calls that are nested this deeply"
                       : "it is too long to follow memory through all its calls");
    return false;
  }

  /// Skips a large callee that gets no tracked memory: it is analysed as its own root.
  bool isOfInterest(const Routine& callee, Arguments arguments) {
    const CallSummaries::Summary& summary = summaryOf(callee);
    if (summary.size <= smallFunction ||
        (summary.usesCuda && (summary.size <= mediumFunction || run_.result.root->function->isMain())))
      return true;
    return llvm::any_of(ownership_.reachableFrom(arguments), [&](TermId root) {
      const Object* object = run_.objects.find(root);
      if (!object) return false;
      if (summary.usesCuda && object->space != Space::Unknown &&
          (object->family != Family::Variable || object->isArray))
        return true;
      return object->space == Space::Device || work_.isPending(root);
    });
  }

  /// Runs a smart pointer's deleter on paths of its own, which then end, to see only how it would free the
  /// pointer.
  void tryDeleter(TermId deleter, TermId pointer) {
    const Routine* routine = run_.targetOf(deleter).routine;
    if (!routine || run_.describe(pointer).freed || !isWorthFollowing(*routine, pointer)) return;
    llvm::SmallVector<TermId, 2> arguments{pointer};
    if (routine->function->isMethod) arguments.insert(arguments.begin(), terms_.unknown(pointerType));
    const Predicate isTried = terms_.isNonzero(terms_.fresh(TermKind::External, boolType));
    const Predicate others = predicates_.without(cursor_.reach, isTried);
    cursor_.reach = predicates_.both(cursor_.reach, isTried);
    work_.wait();
    follow(*routine, arguments);
    cursor_.reach = others;
  }

  PendingWork work_;
  Accesses accesses_;
  Launcher launcher_;
  ExternalCalls external_;
  TermId literalText_ = undefined;
  llvm::DenseSet<TermId> renamed_;
  llvm::DenseSet<std::tuple<const Op*, TermId, TermId>> noted_;
};

} // namespace

RootResult runRoot(Analyses& analyses, const Routine& root) {
  const llvm::TimeTraceScope traced("run on the host", root.function->name);
  RootResult result{.root = &root, .values = std::make_unique<RunValues>()};
  Run run(analyses, result, stepBudget);
  // The steps run out first, unless one condition grows exponentially.
  run.predicates.allow(3 * stepBudget);
  Ownership ownership(run);
  Interpreter(run, ownership).runAlone(root);
  if (run.predicates.isExhausted()) result.events = {};
  run.predicates.allow(workOnLaunches);

  return result;
}

} // namespace cuda_tidy::host
