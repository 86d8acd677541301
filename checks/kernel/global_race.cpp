#include "checks/witness_text.h"
#include "engine/analysis/device/index_forms.h"
#include "engine/analysis/device/launched_kernels.h"
#include "engine/analysis/device/uniformity.h"
#include "engine/support/text.h"

namespace cuda_tidy::device {
namespace {

constexpr size_t mostPairs = 32;
/// A thread that is further off may be in another block.
constexpr int64_t mostThreadsApart = 32;

class RaceJudge {
public:
  RaceJudge(CheckContext& context, LaunchedKernel& kernel)
      : context_(context), kernel_(kernel), trace_(kernel.trace), terms_(kernel.terms) {}

  void run() {
    const bool hasOrder = llvm::any_of(trace_.events, [](const Event& each) {
      return each.kind == EventKind::Barrier || each.kind == EventKind::WarpCall;
    });
    for (const Event& write : trace_.accesses) {
      if (write.kind != EventKind::Write || !isGlobal(write) ||
          reported_.contains(trace_.baseOf(write.address)))
        continue;
      if (judgeSharedAddress(write) || judgeCounter(write) || (!hasOrder && judgeNeighbours(write)))
        reported_.insert(trace_.baseOf(write.address));
    }
  }

private:
  [[nodiscard]] bool isGlobal(const Event& access) const {
    return access.bytes != 0 && !trace_.terms[access.address].has(PointsToObject | PointsToShared) &&
           !kernel_.isObjectParameter(trace_.baseOf(access.address));
  }

  /// Whether what is stored is computed from what was there.
  [[nodiscard]] bool updates(const Event& write) const {
    llvm::SmallVector<TermId> pending{write.value};
    for (size_t next = 0; next < pending.size() && next < 16; ++next) {
      const Term term = trace_.terms[pending[next]];
      if (term.kind == TermKind::Load && term.a == write.address) return next != 0;
      if (term.kind == TermKind::Binary || term.kind == TermKind::Derived || term.kind == TermKind::Convert)
        pending.append({term.a, term.b});
    }
    return false;
  }

  /// Whether two threads that differ in `index` store different values.
  bool differsAlong(const Event& write, TermId index) {
    if (!uniformity_) uniformity_.emplace(trace_);
    const Term own = terms_[index];
    const TermId inKernel =
        trace_.terms.builtin(static_cast<BuiltinVariable>(own.number / 3), own.number % 3);
    return write.value != undefined && uniformity_->of(write.value).spread == Spread::Varying &&
           trace_.terms.contains(write.value, inKernel) && own.number < 3 &&
           !trace_.terms.contains(write.address, inKernel);
  }

  /// Both threads get to their access, and `meeting` holds.
  std::optional<Witness> findPair(const Event& first, const Event& second, Rewriter& other,
                                  Predicate meeting) {
    Question question{.conditions = {meeting}};
    for (const Predicate condition : kernel_.conditionsFor(second)) {
      // A test of what is not known may well be one that picks a single thread.
      if ((terms_.predicates[condition].traits & HasUnknown) != 0) return std::nullopt;
      question.conditions.push_back(other.condition(condition));
    }
    return kernel_.findWitness(first, std::move(question));
  }

  void report(const Event& write, const Witness& witness, Rewriter& other, const std::string& deed,
              std::string help, const Event* read = nullptr) {
    Finding finding = findingInKernel(
        context_, kernel_, write, Severity::Warning,
        withInputs(context_, kernel_.launch, witness, termsBehind(kernel_, write)) +
            text(deed.c_str(), threadOf(kernel_, witness), threadOf(kernel_, witness, &other)),
        std::move(help));
    if (read) addNote(finding, read->site.location(), "it is read here");
    context_.report(std::move(finding));
  }

  /// The address leaves out an index along which there are several threads.
  bool judgeSharedAddress(const Event& write) {
    const TermId address = kernel_.term(write.address);
    bool isExact = true;
    if (terms_[terms_.bytesFromRoot(address, isExact)].has(HasUnknown) ||
        (!isExact && terms_[address].has(HasUnknown)) ||
        !llvm::is_contained({TermKind::Input, TermKind::Variable},
                            trace_.terms[trace_.baseOf(write.address)].kind))
      return false;
    const bool isUpdate = updates(write);
    for (const BuiltinVariable variable : {BuiltinVariable::ThreadIdx, BuiltinVariable::BlockIdx}) {
      for (size_t axis = 0; axis < 3; ++axis) {
        const TermId index = kernel_.indexOf(variable, axis);
        if (terms_.constantOf(index) || terms_.contains(address, index) ||
            !(isUpdate || differsAlong(write, index)))
          continue;
        // A shape that is just passed through may always be 1.
        if (terms_[terms_.unconverted(kernel_.sizeAlong(index))].isInput()) continue;
        Rewriter other = substitution(terms_, index,
                                      terms_.binary(Operator::Add, index, terms_.constant(1), unsignedType));
        const std::optional<Witness> witness = findPair(write, write, other, Predicate::Always);
        if (!witness) continue;
        report(write, *witness, other,
               isUpdate ? "{0} and {1} update one address at once, so an update can be lost"
                        : "{0} and {1} store different values at one address",
               isUpdate ? "use an atomic, such as atomicAdd, or reduce first and let one thread write"
                        : "let one thread write, or give each its own element");
        return true;
      }
    }
    return false;
  }

  /// `++counts[data[i]]` is written for data that repeats.
  bool judgeCounter(const Event& write) {
    const Term value = trace_.terms[trace_.terms.unconverted(write.value)];
    const Term address = trace_.terms[write.address];
    if (!value.is(Operator::Add) || trace_.terms.constantOf(value.b) != 1 || !updates(write) ||
        address.kind != TermKind::Offset)
      return false;
    const TermId thread = trace_.terms.builtin(BuiltinVariable::ThreadIdx, 0);
    const TermId index = kernel_.indexOf(BuiltinVariable::ThreadIdx, 0);
    const std::optional<Polynomial> parts = polynomialOf(trace_.terms, address.b);
    if (!parts || parts->size() != 1 || parts->begin()->first.size() != 1 || terms_.constantOf(index) ||
        trace_.terms.contains(address.a, thread))
      return false;
    Term key = trace_.terms[parts->begin()->first.front()];
    if (key.kind == TermKind::Binary && trace_.terms.constantOf(key.b))
      key = trace_.terms[trace_.terms.unconverted(key.a)];
    if (key.kind != TermKind::Load || !terms_.contains(kernel_.term(key.a), index)) return false;
    Rewriter other =
        substitution(terms_, index, terms_.binary(Operator::Add, index, terms_.constant(1), unsignedType));
    const std::optional<Witness> witness = findPair(write, write, other, Predicate::Always);
    if (witness)
      report(write, *witness, other,
             "{0} and {1} add to one counter at once if they read the same index, so a count can be lost",
             "use atomicAdd");
    return witness.has_value();
  }

  /// That the other thread is another one, and that it reads at `source` what this one writes.
  Predicate meets(TermId written, TermId source, Rewriter& other) {
    Predicate differs = Predicate::Never;
    for (const BuiltinVariable variable : {BuiltinVariable::ThreadIdx, BuiltinVariable::BlockIdx}) {
      const TermId index = kernel_.indexOf(variable, 0);
      if (terms_.contains(written, index))
        differs = terms_.predicates.either(
            differs, terms_.predicates.negation(terms_.isEqual(index, other.term(index))));
    }
    return terms_.predicates.both(differs, terms_.isEqual(terms_[written].b, other.term(terms_[source].b)));
  }

  /// A thread reads the element that its neighbour writes.
  bool judgeNeighbours(const Event& write) {
    const TermId index = kernel_.indexOf(BuiltinVariable::ThreadIdx, 0);
    const TermId written = kernel_.term(write.address);
    if (terms_[written].kind != TermKind::Offset || terms_.constantOf(index)) return false;
    const int64_t stride = terms_.constantOf(strideIn(terms_, terms_[written].b, index)).value_or(0);
    for (const Event& read : trace_.accesses) {
      if (read.kind != EventKind::Read || read.loop != write.loop || read.address == write.address ||
          !isGlobal(read))
        continue;
      const TermId source = kernel_.term(read.address);
      if (source == written || terms_[source].kind != TermKind::Offset ||
          terms_.arrayOf(source) != terms_.arrayOf(written) || ++pairs_ > mostPairs)
        continue;
      const std::optional<Linear> distance =
          linearOf(terms_, terms_.binary(Operator::Subtract, terms_[written].b, terms_[source].b, indexType));
      const bool isFixed = distance && distance->symbol == 0;
      const bool isNeighbour = isFixed && stride != 0 && distance->constant % stride == 0 &&
                               std::abs(distance->constant / stride) < mostThreadsApart;
      // An input may well keep the two apart.
      if ((isFixed && distance->constant == 0) ||
          (!isNeighbour && !terms_.inputsIn({terms_[written].b, terms_[source].b}).empty()))
        continue;
      Rewriter other =
          isNeighbour
              ? substitution(terms_, index,
                             terms_.binary(Operator::Add, index, terms_.constant(distance->constant / stride),
                                           unsignedType))
              : kernel_.otherThread(/*isInSameBlock=*/false);
      const std::optional<Witness> witness =
          findPair(write, read, other, isNeighbour ? Predicate::Always : meets(written, source, other));

      if (!witness) continue;
      report(write, *witness, other,
             "{0} writes an element that {1} reads in the same launch, so it gets either value",
             "write the results to a second buffer", &read);
      return true;
    }
    return false;
  }

  CheckContext& context_;
  LaunchedKernel& kernel_;
  Trace& trace_;
  Terms& terms_;
  std::optional<Uniformity> uniformity_;
  llvm::DenseSet<TermId> reported_;
  size_t pairs_ = 0;
};

/// A lock, a flag or a grid barrier may put the accesses in order.
bool mayOrderItself(const Trace& trace) {
  return llvm::any_of(trace.events,
                      [](const Event& each) {
                        return (each.kind == EventKind::Opaque && each.site) || each.isGridWide;
                      }) ||
         llvm::any_of(trace.accesses, [](const Event& each) {
           return each.isPolling && (each.kind == EventKind::Atomic || each.loop != none);
         });
}

void run(CheckContext& context) {
  for (LaunchedKernel& kernel : context.analyses.get<LaunchedKernels>().all)
    if (kernel.hasLaunch() && !mayOrderItself(kernel.trace)) RaceJudge(context, kernel).run();
}

const RegisterCheck registration({
    .name = "global-race",
    .summary = "threads update one address in global memory without an atomic, or read what another writes",
    .page =
        R"(`+=` is a read and a write. When two threads do it to one address, one update is lost, and the result changes from run to
run. A finding names the two threads.

```cuda bad
__global__ void sum(const float* values, float* total) { *total += values[threadIdx.x]; }

cudaError_t add(const float* values, float* total) {
  sum<<<1, 64>>>(values, total);
  return cudaGetLastError();
}
```

```cuda good
__global__ void sum(const float* values, float* total) { atomicAdd(total, values[threadIdx.x]); }

cudaError_t add(const float* values, float* total) {
  sum<<<1, 64>>>(values, total);
  return cudaGetLastError();
}
```

| fault | example |
|---|---|
| threads or blocks update one address | `if (threadIdx.x == 0) *total += partial;` in a grid of several blocks |
| threads store different values there | `out[blockIdx.x] = in[i];` |
| a counter is chosen by data | `++counts[keys[i]];` |
| a thread reads its neighbour's output | `a[i] = a[i - 1] + a[i + 1];`, also when the host passes one buffer twice |

It stays quiet where all threads store the same value, for other updates through an index from memory, which may be a
permutation, and for a kernel with a lock, a flag or a grid barrier.
)",
    .run = run,
    .readsDeviceCode = true,
});

} // namespace
} // namespace cuda_tidy::device
