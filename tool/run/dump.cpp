#include "tool/run/dump.h"

#include "engine/analysis/core/term_printer.h"
#include "engine/analysis/device/trace.h"
#include "engine/analysis/device/views.h"
#include "engine/analysis/host/host_runs.h"
#include "engine/ir/printer.h"
#include "engine/ir/verifier.h"
#include "engine/support/sources.h"
#include "engine/support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace cuda_tidy {
namespace {

class EventWriter {
public:
  EventWriter(Sources& sources, llvm::raw_ostream& out) : sources_(sources), out_(out) {}

  void write(const host::RootResult& run) {
    out_ << "host " << run.root->function->name << "\n  reads";
    for (const Routine* read : run.functionsRead) out_ << ' ' << read->function->name;
    for (const Site load : run.originsRead) out_ << " origin-of(" << textAt(load.location()) << ')';
    out_ << '\n';
    const host::Events& events = run.events;
    for (const host::Transfer& each : events.transfers)
      line(each.path.site,
           text("transfer from {0} to {1}", describe(each.source.memory), describe(each.destination.memory)));
    for (const host::Access& each : events.accesses)
      line(each.path.site, text("{0} uses {1}", std::array{"host", "library", "kernel"}.at(each.actor),
                                describe(each.memory)));
    for (const host::Race& each : events.races) line(each.path.site, "race with " + placeOf(each.work.site));
    for (const host::Deallocation& each : events.deallocations)
      line(each.path.site, "free " + describe(each.memory));
    for (const host::Leak& each : events.leaks) line(each.path.site, "leak at " + placeOf(each.lost));
    for (const host::Launch& each : events.launches) write(each);
  }

  void write(const device::Trace& trace) {
    const TermPrinter printer(trace.terms, [&](TermId id) {
      const size_t index = llvm::find(trace.parameters, id) - trace.parameters.begin();
      if (index < trace.parameters.size())
        return textAt(trace.root->location(trace.root->function->variables[index].name));
      const Term term = trace.terms[id];
      if (term.kind == TermKind::Variable)
        return textAt((term.has(PointsToShared) ? trace.shared : trace.globals)[term.number].name);
      return textAt(trace.localArrays.lookup(id).name);
    });
    out_ << "kernel " << trace.root->function->name << (trace.isComplete ? "\n" : " (in part)\n");
    constexpr std::array kinds{"barrier", "warp call", "opaque",   "read",  "write",      "atomic",
                               "loop",    "loop exit", "loop end", "fence", "arithmetic", "return"};
    const auto writeEvent = [&](const device::Event& event) {
      line(event.site,
           text("{0}{1} when {2}", kinds.at(static_cast<size_t>(event.kind)),
                event.isAccess() ? text(" {0} bytes at {1}", event.bytes, printer.print(event.address)) : "",
                printer.print(event.reach)));
    };
    for (const device::Event& event : trace.events)
      if (!event.isAccess()) writeEvent(event);
    llvm::for_each(trace.accesses, writeEvent);
  }

private:
  void write(const host::Launch& launch) {
    const TermPrinter printer(launch.values->terms,
                              [&](TermId id) { return textAt(launch.values->names.lookup(id)); });
    const auto list = [&](llvm::ArrayRef<TermId> values) {
      return llvm::join(llvm::map_range(values, [&](TermId value) { return printer.print(value); }), ", ");
    };
    line(launch.path.site,
         text("launch {0}<<<({1}), ({2}), {3}>>>({4}) when {5}", launch.kernel ? launch.kernel->name : "?",
              list(launch.grid), list(launch.block), printer.print(launch.sharedBytes),
              list(launch.arguments), printer.print(launch.reach)));
  }

  std::string textAt(const Location& location) {
    return location.file.empty()
               ? ""
               : sources_.read(location.file).value_or("").slice(location.begin, location.end).str();
  }

  std::string placeOf(Site site) {
    const Location location = site ? site.location() : Location();
    if (location.file.empty()) return "-";
    return text("{0}:{1}", llvm::sys::path::filename(location.file),
                sources_.read(location.file).value_or("").take_front(location.begin).count('\n') + 1);
  }

  std::string describe(const host::Pointee& memory) {
    constexpr std::array spaces{"unknown", "pageable",        "pinned", "managed",
                                "device",  "device variable", "shared", "dynamic shared"};
    return text("{0}{1} memory of {2}", memory.freed ? "freed " : "",
                spaces.at(static_cast<size_t>(memory.space)), placeOf(memory.origin));
  }

  void line(Site site, const std::string& event) { out_ << "  " << placeOf(site) << ": " << event << '\n'; }

  Sources& sources_;
  llvm::raw_ostream& out_;
};

} // namespace

std::string dumpFacts(const Program& program, Sources& sources) {
  std::string dump;
  llvm::raw_string_ostream out(dump);
  for (const Routine& routine : program.routines()) {
    const std::vector<std::string> faults = verify(routine.facts(), *routine.function);
    for (const std::string& fault : faults)
      out << "invalid facts of " << routine.function->name << ": " << fault << '\n';
    if (routine.isReported && faults.empty())
      printFunction(
          routine.facts(), *routine.function,
          [&](Span span) { return device::textOf(sources, routine.facts(), span); }, out);
  }
  return dump;
}

std::string dumpEvents(Analyses& analyses, Sources& sources) {
  std::string dump;
  llvm::raw_string_ostream out(dump);
  EventWriter writer(sources, out);
  for (const host::RootResult& run : analyses.get<host::HostRuns>().roots) writer.write(run);
  for (const Routine* routine : analyses.program().reportedDeviceCode())
    if (routine->function->side == Side::Kernel) writer.write(analyses.get<device::Traces>().of(*routine));
  return dump;
}

} // namespace cuda_tidy
