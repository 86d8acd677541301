#include "engine/analysis/host/events.h"

#include "engine/analysis/core/ranges.h"

namespace cuda_tidy::host {

Range Path::rangeOf(TermId value) const { return cuda_tidy::rangeOf(values->terms, value, reach); }

std::optional<Witness> Path::findWitness(Question question) const {
  Terms& terms = values->terms;
  Predicates& predicates = terms.predicates;
  llvm::SmallVector<TermId> asked(question.wanted.begin(), question.wanted.end());
  for (const Predicate condition : question.conditions) asked.append(predicates.testsOf(condition));
  question.conditions.push_back(reach);
  std::optional<Witness> witness = cuda_tidy::findWitness(terms, question);
  if (!witness) return witness;
  // A guard on other inputs cannot rule these values out.
  const size_t count = question.conditions.size();
  const llvm::SmallVector<TermId> inputs = terms.inputsIn(asked);
  for (const Guard& guard : llvm::ArrayRef(values->guards).take_front(inputs.empty() ? 0 : guardCount))
    if (llvm::any_of(terms.inputsIn(predicates.testsOf(guard.holds)),
                     [&](TermId input) { return llvm::binary_search(inputs, input); }))
      question.conditions.push_back(predicates.choose(guard.where, guard.holds, Predicate::Always));
  return question.conditions.size() == count ? witness : cuda_tidy::findWitness(terms, question);
}

void Events::append(const Events& more) {
  llvm::append_range(transfers, more.transfers);
  llvm::append_range(accesses, more.accesses);
  llvm::append_range(races, more.races);
  llvm::append_range(deallocations, more.deallocations);
  llvm::append_range(leaks, more.leaks);
  llvm::append_range(launches, more.launches);
  llvm::append_range(sharedLimits, more.sharedLimits);
  llvm::append_range(arithmetic, more.arithmetic);
}

} // namespace cuda_tidy::host
