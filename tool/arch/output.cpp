#include "engine/support/encoding.h"
#include "engine/support/text.h"
#include "engine/toolchain/gpus.h"
#include "tool/arch/arch.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/JSON.h>

namespace cuda_tidy {
namespace {

using Color = llvm::raw_ostream::Colors;

constexpr size_t maxSubjectsShown = 10;
constexpr unsigned verdictWidth = 10;

llvm::StringRef generationOf(Capability capability) {
  const GpuKind* kind = gpuKind(capability);
  return kind ? kind->generation : "";
}

void writeVerdict(Verdict verdict, llvm::raw_ostream& out) {
  constexpr Color colors[] = {Color::GREEN, Color::YELLOW, Color::RED, Color::RED};
  out.changeColor(colors[static_cast<size_t>(verdict)], /*Bold=*/true)
      << llvm::left_justify(verdictName(verdict), verdictWidth);
  out.resetColor();
}

void writeSubjects(const ArchReport& report, llvm::raw_ostream& out) {
  for (const auto& [name, recipe, isBinary] : llvm::ArrayRef(report.subjects).take_front(maxSubjectsShown)) {
    out << printable(name.empty() ? "the build" : name) << ": "
        << (recipe.code.refusal ? "does not compile" : describe(recipe.code.images));
    if (!recipe.toolkitIsUnknown)
      out << text(" (CUDA {0}{1})", toString(recipe.toolchain.toolkit.version),
                  recipe.toolchain.toolkit.newerThanTables ? ", newer than this tool's tables" : "");
    out << '\n';
  }
  if (report.subjects.size() > maxSubjectsShown)
    out << text("and {0} more\n", report.subjects.size() - maxSubjectsShown);
  if (report.driver) out << "driver: " << report.driver->name << '\n';
  out << '\n';
}

void writeTable(llvm::ArrayRef<TargetVerdict> targets, llvm::raw_ostream& out) {
  size_t width = 3;
  for (const TargetVerdict& target : targets) width = std::max(width, target.gpu.size());
  out << llvm::left_justify("GPU", width + 2) << "capability  verdict   reason\n";
  for (const TargetVerdict& target : targets) {
    out << llvm::left_justify(printable(target.gpu), width + 2)
        << llvm::left_justify(capabilityName(target.capability), 12);
    writeVerdict(target.verdict, out);
    out << printable(target.reason) << '\n';
    if (!target.fix.empty()) out.indent(width + 14) << "fix:      " << printable(target.fix) << '\n';
  }
}

void writeSurvey(const ArchReport& report, llvm::raw_ostream& out) {
  const auto fault = llvm::find_if(report.subjects, [](const Subject& subject) {
    return subject.recipe.code.refusal || subject.recipe.hostMismatch;
  });
  if (fault != report.subjects.end()) {
    for (const Observation& observation : judgeFlags(fault->recipe, {})) {
      writeVerdict(observation.verdict, out);
      out << printable(observation.reason) << "\nfix:      " << printable(observation.fix) << '\n';
    }
    return;
  }
  for (const Verdict verdict : {Verdict::Native, Verdict::Jit, Verdict::Fails}) {
    llvm::MapVector<llvm::StringRef, std::vector<std::string>> generations;
    for (const TargetVerdict& target : report.targets)
      if (target.verdict == verdict)
        generations[generationOf(target.capability)].push_back(
            text("{0} ({1})", capabilityName(target.capability), target.gpu));
    for (const auto& [generation, gpus] : generations) {
      writeVerdict(verdict, out);
      out << llvm::left_justify(generation, 11) << llvm::join(gpus, ", ") << '\n';
    }
  }
  out << "\nThe build covers the native and jit rows and misses those that fail; --gpu NAME says why and what to change.\n";
}

} // namespace

void writeArchText(const ArchReport& report, llvm::raw_ostream& out) {
  writeSubjects(report, out);
  if (report.isSurvey)
    writeSurvey(report, out);
  else
    writeTable(report.targets, out);
}

void writeArchJson(const ArchReport& report, llvm::raw_ostream& out) {
  llvm::json::OStream json(out, /*IndentSize=*/2);
  const auto writeTarget = [&](const TargetVerdict& target) {
    json.attribute("gpu", toUtf8(target.gpu));
    json.attribute("capability", capabilityName(target.capability));
    json.attribute("generation", generationOf(target.capability));
    json.attribute("verdict", verdictName(target.verdict));
    json.attribute("certain", target.certain);
    json.attribute("reason", toUtf8(target.reason));
    json.attribute("fix", toUtf8(target.fix));
    json.attribute("flags", llvm::json::Array(target.flags));
  };
  const auto writeSubject = [&](const Subject& subject) {
    json.attribute("name", toUtf8(subject.name));
    if (!subject.recipe.toolkitIsUnknown)
      json.attribute("toolkit", toString(subject.recipe.toolchain.toolkit.version));
    json.attributeArray("images", [&] {
      for (const Image image : subject.recipe.code.images) json.value(toString(image));
    });
  };
  json.object([&] {
    json.attribute("version", 1);
    json.attributeArray("targets", [&] {
      for (const TargetVerdict& target : report.targets) json.object([&] { writeTarget(target); });
    });
    json.attributeArray("builds", [&] {
      for (const Subject& subject : report.subjects) json.object([&] { writeSubject(subject); });
    });
  });
  out << '\n';
}

} // namespace cuda_tidy
