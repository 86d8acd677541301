#include "checks/incomplete_analysis.h"

#include "checks/wording.h"
#include "engine/support/text.h"

namespace cuda_tidy {
namespace {

constexpr size_t mostNotes = 3;

constexpr Check check{
    .name = incompleteAnalysis,
    .summary = "a file could be analysed only in part, or not at all",
    .page =
        R"(A file that does not compile is still analysed as far as possible, but faults can hide in the parts that were lost.
It gets one such finding, which names the first cause, so that it never looks clean.

```cuda bad
#include <a_library_that_is_not_installed.h>
```

```cuda good
#include <cuda_runtime.h>
```

| cause | remedy |
|---|---|
| a header was not found | install it, lint through the project's compile_commands.json, or pass `--extra-arg=-IFOLDER` |
| a call that the toolkit has removed | replace it, or name older headers with `--cuda-path` |
| the time or memory limit was passed | raise `--time-limit` or `--memory-limit` |

A statement that did not compile, or that names a declaration that did not, is taken to do anything, and supports no
finding. Neither does the absence of a caller or a check that such code may hold. `--fix` leaves the file alone.
A file that could not be analysed at all makes the exit status 2.
)",
};

const RegisterCheck registration(check);

} // namespace

Finding describeProblems(const Unit& unit, bool isAnalysed,
                         llvm::function_ref<bool(const std::string&)> isShown) {
  const auto locate = [&](Span span) {
    return Location{.file = unit.files[span.file].path, .begin = span.begin, .end = span.end};
  };
  const Problem& cause = unit.problems.front();
  const bool isInLibrary = unit.files[cause.span.file].isSystem || !isShown(unit.files[cause.span.file].path);
  const size_t others = unit.problems.size() - 1;
  Finding finding{.check = std::string(check.name),
                  .severity = isAnalysed ? Severity::Warning : Severity::Error,
                  .message =
                      text("{0}: {1}", isAnalysed ? "analysed only in part" : "not analysed", cause.message),
                  .location = locate(isInLibrary ? Span() : cause.span),
                  .help = cause.help};
  if (others != 0) finding.message += text(" (and {0} more {1})", others, others == 1 ? "error" : "errors");
  for (const Problem& problem :
       llvm::ArrayRef(unit.problems).drop_front(isInLibrary ? 0 : 1).take_front(mostNotes))
    if (problem.span) addNote(finding, locate(problem.span), problem.message);
  return finding;
}

} // namespace cuda_tidy
