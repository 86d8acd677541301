#include "engine/toolchain/verdict.h"

#include "engine/support/text.h"
#include "engine/toolchain/gpus.h"
#include "engine/toolchain/remedy.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace cuda_tidy {
namespace {

constexpr llvm::StringLiteral gpuPlaceholder = "<gpu>";

struct Match {
  Image image;
  Fit fit = Fit::No;
  explicit operator bool() const { return fit != Fit::No; }
};

/// Judges a recipe that compiles, for one capability.
class Judge {
public:
  Judge(const Recipe& recipe, Capability gpu, const std::optional<DriverVersion>& driver)
      : recipe_(recipe), code_(recipe.code), toolkit_(recipe.toolchain.toolkit),
        version_(toString(toolkit_.version)), gpu_(gpu),
        driver_(driver && !isTegra(gpu) ? &*driver : nullptr) {}

  [[nodiscard]] std::vector<Observation> run() const {
    std::vector<Observation> observations;
    Observation images = judgeImages();
    if (images.cause != Cause::Toolkit && driver_)
      if (std::optional<Observation> fault = judgeDriver()) observations.push_back(std::move(*fault));
    // A driver that cannot start the program makes its trouble with PTX moot.
    if (observations.empty() || (images.verdict == Verdict::Fails && images.cause != Cause::Driver))
      observations.push_back(std::move(images));
    for (Observation& observation : observations) {
      observation.capability = gpu_;
      qualify(observation);
    }
    return observations;
  }

private:
  [[nodiscard]] Match bestOf(ImageKind kind) const {
    Match best;
    for (const Image image : code_.images)
      if (const Fit how = fit(image, gpu_, toolkit_.version); image.kind == kind && how >= best.fit)
        best = {.image = image, .fit = how};
    return best;
  }

  [[nodiscard]] Images wantedCubin() const {
    const std::optional<Image> best = bestImage(recipe_.toolchain, gpu_);
    return best && best->kind == ImageKind::Cubin ? Images{*best} : Images();
  }

  /// Empty unless a newer toolkit is what it takes to get machine code.
  [[nodiscard]] std::string newerToolkitAdvice() const {
    const std::vector<ToolkitVersion> knowing = toolkitsKnowing({.capability = gpu_});
    if (!wantedCubin().empty() || knowing.empty() || knowing.front() <= toolkit_.version) return {};
    return text("machine code for it (sm_{0}) needs CUDA {1} or newer", gpu_, toString(knowing.front()));
  }

  [[nodiscard]] Observation judgeImages() const {
    const Match cubin = bestOf(ImageKind::Cubin);
    const Match ptx = bestOf(ImageKind::Ptx);
    const bool readsPtx =
        !driver_ || recipe_.toolkitIsUnknown || driver_->branch() >= toolkit_.ptxDriver.branch();
    if (cubin.fit == Fit::Yes || (cubin && !(ptx && readsPtx)))
      return {.reason = text("<gpu> {0}runs the machine code for {1}",
                             cubin.fit == Fit::Yes ? "" : "probably ", toString(cubin.image)),
              .certain = cubin.fit == Fit::Yes};
    const Match ir = code_.links ? Match() : bestOf(ImageKind::Lto);
    Observation observation = !ptx ? noImage() : readsPtx ? compiledAtLoad(ptx.image) : ptxTooNew(ptx.image);
    if (!ir) return observation;
    observation.reason += text("; the device link can still make machine code from {0}", toString(ir.image));
    const std::optional<Image> linked = bestImage(recipe_.toolchain, gpu_);
    observation.fix = text("link with -dlto -arch=sm_{0}", toString(linked.value_or(ir.image).architecture));
    observation.wanted.clear();
    observation.certain = false;
    observation.awaitsLink = true;
    return observation;
  }

  [[nodiscard]] Observation compiledAtLoad(Image ptx) const {
    return {.verdict = Verdict::Jit,
            .cause = Cause::Flags,
            .reason =
                text("there is no machine code for <gpu>, so the driver compiles the PTX for {0} when the "
                     "program first runs{1}",
                     toString(ptx),
                     driver_ || isTegra(gpu_) || toolkit_.newerThanTables
                         ? ""
                         : text(", which takes driver {0} or newer", toolkit_.ptxDriver.branch())),
            .fix = newerToolkitAdvice(),
            .wanted = wantedCubin()};
  }

  [[nodiscard]] Observation ptxTooNew(Image ptx) const {
    std::string fix = text("update the driver to {0} or newer", toolkit_.driver.name);
    if (const std::optional<ToolkitVersion> older = newestToolkitFor(*driver_, /*withPtx=*/true))
      fix += text(", or build with CUDA {0}", toString(*older));
    return {.verdict = Verdict::Fails,
            .cause = Cause::Driver,
            .reason = text(
                "only the PTX for {0} suits <gpu>, and driver {1} is too old to compile PTX from CUDA {2}; "
                "launches fail with \"the provided PTX was compiled with an unsupported toolchain\"",
                toString(ptx), driver_->name, version_),
            .fix = fix,
            .wanted = wantedCubin(),
            .certain = !toolkit_.newerThanTables && !recipe_.toolkitIsAssumed && !code_.nativeIsUnknown};
  }

  [[nodiscard]] Observation noImage() const {
    const std::optional<Image> best = bestImage(recipe_.toolchain, gpu_);
    if (!best) return droppedByToolkit();
    const bool restsOnDefault = code_.usesDefault && (!toolkit_.defaultVerified || recipe_.toolkitIsAssumed);
    const bool restsOnClang =
        recipe_.toolchain.compiler == Compiler::Clang && recipe_.toolchain.clangVersion == 0;
    return {
        .verdict = Verdict::Fails,
        .cause = Cause::Flags,
        .reason = text(
            "<gpu> cannot run this build, which holds only {0}{1}; kernels do not start, and the error is \"{2}\"",
            describe(code_.images),
            code_.usesDefault
                ? text(", the default of {0}",
                       recipe_.toolchain.compiler == Compiler::Clang ? "clang" : "CUDA " + version_)
                : "",
            toolkit_.version.major <= 8 ? "invalid device function"
            : code_.relocatable
                ? "named symbol not found\" or \"no kernel image is available for execution on the device"
                : "no kernel image is available for execution on the device"),
        .fix = newerToolkitAdvice(),
        .wanted = {*best},
        .certain = !restsOnDefault && !restsOnClang && !code_.nativeIsUnknown};
  }

  [[nodiscard]] Observation droppedByToolkit() const {
    const std::vector<ToolkitVersion> knowing = toolkitsKnowing({.capability = gpu_});
    return {.verdict = Verdict::Fails,
            .cause = Cause::Toolkit,
            .reason = text("CUDA {0} no longer supports <gpu>, so no flag helps and its kernels never start",
                           version_),
            .fix = knowing.empty() ? "check the compute capability: no toolkit has it"
                                   : text("build with CUDA {0}, the last toolkit for it, and -arch=sm_{1}",
                                          toString(knowing.back()), gpu_),
            .certain = !recipe_.toolkitIsAssumed};
  }

  [[nodiscard]] std::optional<Observation> judgeDriver() const {
    const GpuKind kind = gpuKind(gpu_) ? *gpuKind(gpu_) : GpuKind();
    const DriverVersion& needed = toolkit_.runtimeDriver;
    Observation fault{.verdict = Verdict::Fails, .cause = Cause::Driver, .certain = false};
    if (!recipe_.toolkitIsUnknown && driver_->isOlderThan(needed)) {
      fault.reason =
          text("driver {0} is older than CUDA {1} needs, whatever the flags are; on <gpu> every call fails "
               "with \"CUDA driver version is insufficient for CUDA runtime version\"",
               driver_->name, version_);
      const unsigned forGpu =
          std::max(kind.firstDriver, bestOf(ImageKind::Cubin) ? 0 : toolkit_.ptxDriver.branch());
      fault.fix = text("update the driver to {0} or newer",
                       forGpu > needed.branch() ? std::to_string(forGpu) : needed.name);
      const std::optional<ToolkitVersion> older = newestToolkitFor(*driver_, /*withPtx=*/true);
      if (older && driver_->branch() >= kind.firstDriver)
        fault.fix += text(", or build with CUDA {0}", toString(*older));
      // The tables are surer of a driver's branch than of its exact number.
      fault.certain = !recipe_.toolkitIsAssumed && (driver_->branch() < needed.branch() ||
                                                    (toolkit_.driverVerified && toolkit_.version.major < 11));
    } else if (driver_->branch() < kind.firstDriver) {
      fault.reason =
          text("driver {0} is older than <gpu>, and probably does not recognise it", driver_->name);
      fault.fix = text("update the driver to {0} or newer", kind.firstDriver);
    } else if (kind.lastDriver != 0 && driver_->branch() > kind.lastDriver) {
      fault.reason = text("driver {0} probably no longer supports <gpu>", driver_->name);
      fault.fix = text("use a driver of branch {0}", kind.lastDriver);
    } else {
      return std::nullopt;
    }
    return fault;
  }

  void qualify(Observation& observation) const {
    if (code_.nativeIsUnknown)
      observation.reason += " (-arch=native finds no GPU on this machine and falls back to the default)";
    if (recipe_.toolkitIsAssumed)
      observation.reason += text(" (assuming CUDA {0}; --toolkit names another)", version_);
    if (toolkit_.newerThanTables)
      observation.reason += text(" (CUDA {0} is newer than this tool's tables)", version_);
    if (!gpuKind(gpu_))
      observation.reason +=
          text(" (capability {0} is {1} this tool's tables, so the general rules were applied)",
               capabilityName(gpu_), gpu_ > gpuKinds().back().capability ? "newer than" : "not in");
  }

  const Recipe& recipe_;
  const DeviceCode& code_;
  const ToolkitRelease& toolkit_;
  std::string version_;
  Capability gpu_;
  const DriverVersion* driver_;
};

} // namespace

const char* verdictName(Verdict verdict) {
  constexpr const char* names[] = {"native", "jit", "fails", "no-build"};
  return names[static_cast<size_t>(verdict)];
}

std::string Observation::reasonFor(llvm::StringRef gpus) const {
  std::string result = reason;
  if (const size_t at = result.find(gpuPlaceholder); at != std::string::npos)
    result.replace(at, gpuPlaceholder.size(), gpus);
  return result;
}

std::string Observation::advice(const Recipe& recipe, const Build& build) const {
  if (wanted.empty()) return fix;
  const std::string adding = adviceToAdd(recipe, wanted, build.gpus);
  return fix.empty() ? adding : adding + (cause == Cause::Driver ? "; or " : "; ") + fix;
}

std::vector<Observation> judgeFlags(const Recipe& recipe, const Build& build) {
  std::vector<Observation> observations;
  const std::optional<Refusal>& refusal = recipe.code.refusal;
  const std::optional<HostMismatch>& host = recipe.hostMismatch;
  const bool refusesHostFlag = host && refusal && host->refused;
  if (refusal && !refusesHostFlag) {
    const bool restsOnTables =
        refusal->unknown && (recipe.toolkitIsAssumed || !recipe.toolchain.toolkit.architecturesVerified);
    observations.push_back({.verdict = Verdict::NoBuild,
                            .cause = Cause::Toolkit,
                            .reason = refusal->reason + ", so the build stops",
                            .fix = adviceForRefusal(recipe, *refusal, build.gpus),
                            .certain = !restsOnTables && !recipe.code.nativeIsUnknown});
  }
  if (host)
    observations.push_back({.verdict = refusesHostFlag ? Verdict::NoBuild : Verdict::Fails,
                            .cause = Cause::HostFlag,
                            .reason = host->reason,
                            .fix = host->fix,
                            .certain = host->certain});
  return observations;
}

std::vector<Observation> judge(const Recipe& recipe, const TargetGpu& gpu, const Build& build) {
  std::vector<Observation> observations = judgeFlags(recipe, build);
  for (Observation& observation : observations) observation.capability = gpu.capabilities.front();
  if (recipe.code.refusal) return observations;
  const size_t general = observations.size();
  bool someBoardRuns = false;
  for (const Capability capability : gpu.capabilities) {
    llvm::append_range(observations, Judge(recipe, capability, build.driver).run());
    someBoardRuns = someBoardRuns || observations.back().verdict < Verdict::Fails;
  }
  for (Observation& observation : llvm::drop_begin(observations, general))
    if (someBoardRuns && observation.verdict == Verdict::Fails) {
      observation.reason += " (other boards with this name run it; give the compute capability to be exact)";
      observation.certain = false;
    }
  const auto worst = std::ranges::max_element(observations, {}, &Observation::verdict);
  std::rotate(observations.begin(), worst, worst + 1);
  return observations;
}

std::string gpuLabel(const TargetGpu& gpu, Capability capability) {
  const std::string number = "compute capability " + capabilityName(capability);
  return parseCapability(gpu.name) ? "a GPU of " + number : text("{0} ({1})", gpu.name, number);
}

} // namespace cuda_tidy
