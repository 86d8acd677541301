#include "checks/witness_text.h"

#include "engine/support/text.h"

#include <llvm/ADT/StringExtras.h>

namespace cuda_tidy {

std::string withInputs(const CheckContext& context, const host::Path& path, const Witness& witness,
                       llvm::ArrayRef<TermId> values) {
  llvm::SmallVector<std::string> parts;
  for (const TermId input : path.values->terms.inputsIn(values)) {
    if (!witness.values.contains(input)) continue;
    const Location name = path.values->names.lookup(input);
    const std::string written = name.file.empty() ? "" : sourceText(context, name);
    // What is read inside a macro is located at the macro's name.
    const llvm::StringRef word =
        llvm::StringRef(written).take_while([](char each) { return llvm::isAlnum(each) || each == '_'; });
    const bool isNamed = !written.empty() && (word.size() < 4 || word != word.upper());
    parts.push_back(text("{0} {1}", isNamed ? written + " =" : "an input of", witness.values.at(input)));
  }
  if (parts.empty()) return {};
  const std::string last = parts.pop_back_val();
  return text("with {0}{1}{2}, ", llvm::join(parts, ", "), parts.empty() ? "" : " and ", last);
}

std::string threadOf(device::LaunchedKernel& kernel, const Witness& witness, Rewriter* other) {
  const auto indexOf = [&](BuiltinVariable variable) {
    llvm::SmallVector<std::string, 3> indices;
    for (size_t axis = 0; axis < 3; ++axis) {
      const TermId index = kernel.indexOf(variable, axis);
      if (axis != 0 && kernel.terms.constantOf(index)) continue;
      indices.resize(axis, "0");
      indices.push_back(
          std::to_string(witness.evaluate(kernel.terms, other ? other->term(index) : index).value_or(0)));
    }
    return indices.size() == 1 ? indices.front() : "(" + llvm::join(indices, ", ") + ")";
  };
  return text("thread {0} of block {1}", indexOf(BuiltinVariable::ThreadIdx),
              indexOf(BuiltinVariable::BlockIdx));
}

llvm::SmallVector<TermId> termsBehind(device::LaunchedKernel& kernel, const device::Event& event) {
  llvm::SmallVector<TermId> tests;
  for (const Predicate condition : kernel.conditionsFor(event))
    tests.append(kernel.terms.predicates.testsOf(condition));
  return tests;
}

Finding findingInKernel(const CheckContext& context, const device::LaunchedKernel& kernel,
                        const device::Event& event, Severity severity, std::string message,
                        std::string help) {
  const CallPath& launch = kernel.launch.path;
  const bool isOnLaunch = !event.site.routine->isReported && kernel.hasLaunch();
  Finding finding =
      findingAt(isOnLaunch ? launch.site : event.site, severity, std::move(message), std::move(help));
  finding.kind = "access";
  if (isOnLaunch) addNote(finding, event.site.location(), "the kernel does it here");
  addCallNotes(finding, context, kernel.trace.callsTo(event));
  if (kernel.hasLaunch() && !isOnLaunch)
    addNote(finding, launch.site.location(), "the kernel is launched here");
  addCallNotes(finding, context, launch.calls);
  return finding;
}

} // namespace cuda_tidy
