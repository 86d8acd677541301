#include "tool/verify/verify.h"

#include "engine/support/encoding.h"
#include "engine/support/text.h"
#include "engine/toolchain/verdict.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

namespace cuda_tidy {
namespace {

using llvm::json::Array;
using llvm::json::Object;
using llvm::json::Value;

constexpr size_t mostLinesShown = 20;

std::string distinct(const std::vector<std::string>& checks) {
  const llvm::SetVector<llvm::StringRef> names(checks.begin(), checks.end());
  if (names.empty()) return "none";
  return names.size() > 2 ? text("{0} checks", names.size()) : llvm::join(names, ", ");
}

std::string behaviour(const VerifiedProgram& program, const Specimen& specimen) {
  if (&specimen == &program.experiment.after && !program.experiment.changesAnything())
    return "no certain fix";
  if (!specimen.build.succeeded()) return "does not build";
  if (!specimen.run) return "built, not run";
  return program.fixture ? symptomOf(*specimen.run) : specimen.run->ending();
}

void writeTable(const Verification& verification, llvm::raw_ostream& out) {
  using Row = std::array<std::string, 6>;
  std::vector<Row> rows{{"program", "found", "before", "after", "left", "verdict"}};
  for (const VerifiedProgram& program : verification.programs) {
    const Experiment& experiment = program.experiment;
    rows.push_back({printable(program.name), distinct(experiment.before.findings),
                    behaviour(program, experiment.before), behaviour(program, experiment.after),
                    std::to_string(experiment.after.findings.size()), program.judgement.name()});
  }
  std::array<size_t, 6> widths{};
  for (const Row& row : rows)
    for (const auto [cell, width] : llvm::zip(row, widths)) width = std::max(width, cell.size());
  for (const Row& row : rows) {
    for (const auto [cell, width] : llvm::zip(llvm::drop_end(row), widths))
      out << llvm::left_justify(cell, width + 2);
    out << row.back() << '\n';
  }
}

void writeIndented(llvm::StringRef lines, size_t most, llvm::raw_ostream& out) {
  if (lines.trim().empty()) return;
  const auto all = llvm::to_vector(llvm::split(lines.rtrim(), '\n'));
  if (all.size() > most) out << text("  [{0} earlier lines]\n", all.size() - most);
  for (const llvm::StringRef line : llvm::ArrayRef(all).take_back(most))
    out << "  " << llvm::join(llvm::map_range(llvm::split(line.rtrim(), '\t'), printable), "\t") << '\n';
}

void writeDetails(const Experiment& experiment, llvm::raw_ostream& out) {
  if (!experiment.addedFlags.empty())
    out << "\nAdded flags: " << llvm::join(experiment.addedFlags, " ") << '\n';
  if (!experiment.patch.empty()) writeIndented(experiment.patch, SIZE_MAX, out << "\nFixes:\n");
  for (const auto& [when, specimen] :
       {std::pair{"Before", &experiment.before}, {"After", &experiment.after}}) {
    const auto show = [&](const char* what, const Execution& execution) {
      out << text("\n{0}{1}: {2}\n", when, what, execution.ending());
      writeIndented(execution.output, mostLinesShown, out);
    };
    if (!specimen->build.succeeded()) show(", nvcc", specimen->build);
    if (specimen->run) show("", *specimen->run);
    if (specimen->sanitized) show(", under compute-sanitizer", *specimen->sanitized);
  }
}

Array strings(const std::vector<std::string>& values) { return Array(llvm::map_range(values, toUtf8)); }

Value toJson(const std::optional<Execution>& execution) {
  if (!execution) return nullptr;
  return Object{{"ending", execution->ending()},
                {"status", execution->end == Execution::End::Exited ? Value(execution->status) : nullptr},
                {"output", toUtf8(execution->output)}};
}

Value toJson(const VerifiedProgram& program, const Specimen& specimen) {
  return Object{{"findings", strings(specimen.findings)},
                {"behaviour", behaviour(program, specimen)},
                {"build", toJson(specimen.build)},
                {"run", toJson(specimen.run)},
                {"sanitizer", toJson(specimen.sanitized)}};
}

std::vector<std::string> gpuLabels(const Machine& machine) {
  std::vector<std::string> labels;
  for (const TargetGpu& gpu : machine.build.gpus) labels.push_back(gpuLabel(gpu, gpu.capabilities.front()));
  return labels;
}

} // namespace

void writeMachine(const Machine& machine, llvm::raw_ostream& out) {
  const bool isLocal = machine.build.driver.has_value();
  const std::string gpus = llvm::join(gpuLabels(machine), ", ");
  out << text("GPU      {0}\n", gpus.empty() ? "none" : gpus + (isLocal ? "" : ", as a target only"))
      << text("Driver   {0}\n", isLocal ? machine.build.driver->name : "none")
      << text("Toolkit  CUDA {0}, {1}\n\n", machine.targets.toolkit, printable(machine.nvcc));
  out.flush();
}

void writeVerificationText(const Verification& verification, llvm::raw_ostream& out) {
  if (verification.programs.empty()) return;
  writeTable(verification, out);
  size_t passed = 0;
  for (const auto& [name, fixture, experiment, judgement] : verification.programs) {
    passed += judgement.kind == (verification.buildOnly ? Judgement::Built : Judgement::Confirmed) ? 1 : 0;
    if (!judgement.reason.empty()) out << text("\n{0}: {1}\n", printable(name), judgement.reason);
    if (!fixture || judgement.exitStatus() != 0) writeDetails(experiment, out);
  }
  out << text("\n{0} of {1} {2}\n", passed, verification.programs.size(),
              verification.buildOnly ? "built. Nothing was run (--build-only), so nothing is confirmed."
                                     : "confirmed.");
}

void writeVerificationJson(const Verification& verification, llvm::raw_ostream& out) {
  Array programs;
  for (const VerifiedProgram& program : verification.programs) {
    const Experiment& experiment = program.experiment;
    programs.push_back(
        Object{{"name", toUtf8(program.name)},
               {"verdict", program.judgement.name()},
               {"reason", program.judgement.reason},
               {"before", toJson(program, experiment.before)},
               {"after", experiment.changesAnything() ? toJson(program, experiment.after) : nullptr},
               {"flags", strings(experiment.addedFlags)},
               {"patch", toUtf8(experiment.patch)}});
  }
  const Machine& machine = verification.machine;
  out << text("{0:2}\n",
              Value(Object{{"version", 1},
                           {"gpus", strings(gpuLabels(machine))},
                           {"driver", machine.build.driver ? Value(machine.build.driver->name) : nullptr},
                           {"toolkit", machine.targets.toolkit},
                           {"problems", strings(machine.problems)},
                           {"buildOnly", verification.buildOnly},
                           {"programs", std::move(programs)}}));
}

} // namespace cuda_tidy
