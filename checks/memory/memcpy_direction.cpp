#include "checks/memory/evidence.h"

#include <set>

namespace cuda_tidy::host {
namespace {

using Special = Model::Special;

/// The two ends of a copy, source first.
using Direction = std::pair<Claim, Claim>;

bool isFixedToDevice(const Transfer& copy, const End& end) {
  const Special special = copy.model->special;
  return &end == &copy.destination ? special == Special::ToSymbol || special == Special::ToArray
                                   : special == Special::FromSymbol || special == Special::FromArray;
}

/// Managed memory suits either claim.
Claim sideOf(const Transfer& copy, const End& end) {
  if (isFixedToDevice(copy, end) || end.memory.space == Space::Device || end.memory.family == Family::Array)
    return Claim::Device;
  return end.memory.isOnHost ? Claim::Host : Claim::Any;
}

bool isWrong(const Transfer& copy, const End& end) {
  const Claim side = sideOf(copy, end);
  // The driver takes pinned memory's address as a device pointer.
  if (end.memory.isOnHost && end.memory.space != Space::Pageable && copy.model->kind == Model::absent &&
      copy.model->effect != Effect::CopyByParameters)
    return false;
  return side != Claim::Any && end.claim != Claim::Any && side != end.claim;
}

bool isFaulty(const Transfer& copy) { return isWrong(copy, copy.source) || isWrong(copy, copy.destination); }
Direction actualDirection(const Transfer& copy) {
  return {sideOf(copy, copy.source), sideOf(copy, copy.destination)};
}

bool fails(const Transfer& copy) {
  return llvm::any_of(std::array{&copy.source, &copy.destination}, [&](const End* end) {
    return isWrong(copy, *end) && (isFixedToDevice(copy, *end) ||
                                   (end->claim == Claim::Device && end->memory.space == Space::Pageable));
  });
}

/// Whether the data shows that it was meant to flow from the written source to the written destination.
std::optional<bool> operandsAreInOrder(const Transfer& copy) {
  // No one copies from memory that holds nothing yet.
  if (copy.source.isFresh != copy.destination.isFresh) return copy.destination.isFresh;
  if (copy.bringsResultsBack) return sideOf(copy, copy.source) == Claim::Device;
  return std::nullopt;
}

std::optional<Fix> changeKind(const CheckContext& context, const Transfer& copy, Direction direction) {
  const Site call = copy.path.site;
  if (copy.model->kind == Model::absent || !isEditable(call)) return std::nullopt;
  const Location kind = argumentLocation(call, copy.model->kind);
  if (sourceText(context, kind) != kindName(copy.source.claim, copy.destination.claim)) return std::nullopt;
  const std::string name = kindName(direction.first, direction.second).str();
  return Fix{.title = "use " + name, .edits = {{.location = kind, .replacement = name}}};
}

std::optional<Fix> swapEnds(const CheckContext& context, const Transfer& copy) {
  const Model& model = *copy.model;
  if (model.effect != Effect::Copy || model.special != Special::None || model.kind == Model::absent)
    return std::nullopt;
  llvm::SmallVector<std::pair<int, int>, 2> pairs{{model.destination, model.source}};
  // Each pointer of a 2D copy has its pitch beside it.
  if (model.source - model.destination == 2) pairs.emplace_back(model.destination + 1, model.source + 1);
  return swapArguments(context, copy.path.site, pairs, "swap the destination and the source");
}

/// A wrong kind and swapped operands look alike, and the wrong repair destroys data.
void addRepairs(Finding& finding, const CheckContext& context, const Transfer& copy,
                llvm::ArrayRef<const Transfer*> uses) {
  Direction actual = actualDirection(copy);
  const bool isKnown = actual.first != Claim::Any && actual.second != Claim::Any;
  const bool isUniform = llvm::all_of(
      uses, [&](const Transfer* use) { return isFaulty(*use) && actualDirection(*use) == actual; });
  if (!isUniform) {
    finding.help =
        "callers pass different kinds of memory here; correct this caller's operands, or use cudaMemcpyDefault";
    return;
  }
  // Where one end is unknown, most copies cross between host and device.
  const bool crosses = copy.source.claim != copy.destination.claim;
  if (actual.first == Claim::Any) actual.first = crosses ? copy.destination.claim : copy.source.claim;
  if (actual.second == Claim::Any) actual.second = crosses ? copy.source.claim : copy.destination.claim;
  const bool isReversed = actual == Direction(copy.destination.claim, copy.source.claim);

  std::set<bool> orders;
  for (const Transfer* use : uses)
    if (const std::optional<bool> inOrder = operandsAreInOrder(*use)) orders.insert(*inOrder);
  const bool canSwap = isReversed && copy.model->special == Special::None;
  const bool kindIsWrong = !canSwap || orders != std::set{false};
  const bool endsAreWrong = canSwap && orders != std::set{true};
  // Where the call works as it is, naming the true kind changes nothing.
  const bool isCertain = isKnown && kindIsWrong != endsAreWrong && (isReversed || !fails(copy));

  const bool hasKind = copy.model->kind != Model::absent ||
                       (copy.model->effect == Effect::CopyByParameters && copy.model->to == Claim::Any);
  std::string advice =
      hasKind ? "use " + kindName(actual.first, actual.second).str() : "use the copy that matches these ends";
  if (endsAreWrong)
    advice = kindIsWrong ? advice + ", or swap the operands if the data is to go the other way"
                         : "swap the destination and the source";
  finding.help = advice + (fails(copy) ? "; as written the call fails and copies nothing"
                                       : "; a copy that does not match its memory is undefined behaviour");
  for (std::optional<Fix> fix : {kindIsWrong ? changeKind(context, copy, actual) : std::nullopt,
                                 endsAreWrong ? swapEnds(context, copy) : std::nullopt}) {
    if (!fix) continue;
    fix->certain = isCertain;
    finding.fixes.push_back(std::move(*fix));
  }
}

Finding describe(const CheckContext& context, const Transfer& copy, llvm::ArrayRef<const Transfer*> uses) {
  const Site site = copy.path.site;
  const auto word = [](Claim claim) { return claim == Claim::Host ? "host" : "device"; };
  Finding finding = findingAt(site, fails(copy) ? Severity::Error : Severity::Warning, "");
  if (copy.model->kind != Model::absent) finding.highlight = argumentLocation(site, copy.model->kind);
  std::string facts;
  for (const auto& [end, role] :
       {std::pair(&copy.source, "source"), std::pair(&copy.destination, "destination")}) {
    if (!isWrong(copy, *end)) continue;
    facts += text("{0}its {1} is {2}", facts.empty() ? "" : " and ", role,
                  end->claim == Claim::Host ? "device memory" : "on the host");
    addOriginNote(finding, context, end->memory,
                  quoteArgument(context, site, end->argument, text("the {0}", role).c_str()));
  }
  const bool namesBoth = copy.source.claim != Claim::Any && copy.destination.claim != Claim::Any;
  finding.message = namesBoth ? text("copy is marked {0}-to-{1}, but {2}", word(copy.source.claim),
                                     word(copy.destination.claim), facts)
                              : "copy is marked with the wrong memory type: " + facts;
  addCallNotes(finding, context, copy.path.calls);
  addRepairs(finding, context, copy, uses);
  return finding;
}

void run(CheckContext& context) {
  for (const auto& [place, uses] : byPlace(eventsOf(context).transfers))
    for (const Transfer* copy : uses)
      if (isFaulty(*copy)) context.report(describe(context, *copy, uses));
}

const RegisterCheck registration({
    .name = "memcpy-direction",
    .summary = "a copy's direction contradicts where its pointers point",
    .page =
        R"(A copy that calls pageable host memory "device" returns `cudaErrorInvalidValue` and copies nothing, so that is an
error. Other wrong kinds copy correctly on today's drivers but are undefined behaviour, so they are warnings.

```cuda bad
cudaError_t fetch() {
  static float* device;
  float local[4];
  if (cudaError_t status = cudaMalloc(&device, sizeof local)) return status;
  return cudaMemcpy(local, device, sizeof local, cudaMemcpyHostToDevice);
}
```

```cuda good
cudaError_t fetch() {
  static float* device;
  float local[4];
  if (cudaError_t status = cudaMalloc(&device, sizeof local)) return status;
  return cudaMemcpy(local, device, sizeof local, cudaMemcpyDeviceToHost);
}
```

It covers the 1D, 2D, 3D, asynchronous, peer, symbol and array copies of the runtime and the driver API, and cuBLAS's
vector and matrix copies. Managed memory and `cudaMemcpyDefault` suit any direction. A pointer whose origin is unknown,
or differs from path to path, is not judged, unless the kind depends on the same flag.

A wrong kind and swapped operands look alike, and the wrong repair destroys data. `--fix` applies one only if the flow
of data shows which was meant: one end holds nothing yet, or a kernel wrote the device end and the host reads the other
next. Otherwise both are offered and neither is applied.
)",
    .run = run,
});

} // namespace
} // namespace cuda_tidy::host
