#include "tool/project/local_gpus.h"

#include "engine/toolchain/gpus.h"
#include "engine/toolchain/toolkits.h"
#include "tool/project/files.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/DynamicLibrary.h>
#include <llvm/Support/MemoryBuffer.h>

#include <array>

namespace cuda_tidy {
namespace {

/// A C library loaded at run time, whose functions return 0 for success.
class DriverLibrary {
public:
  explicit DriverLibrary(const char* name) : library_(llvm::sys::DynamicLibrary::getLibrary(name)) {}

  template <class... Args> bool call(const char* name, Args... args) {
    void* function = library_.isValid() ? library_.getAddressOfSymbol(name) : nullptr;
    return function && reinterpret_cast<int (*)(Args...)>(function)(args...) == 0;
  }

private:
  llvm::sys::DynamicLibrary library_;
};

using Name = std::array<char, 96>;

void addGpu(LocalMachine& machine, const char* name, int major, int minor) {
  const TargetGpu gpu{.name = name, .capabilities = {(major * 10) + minor}};
  if (!llvm::is_contained(machine.gpus, gpu)) machine.gpus.push_back(gpu);
}

LocalMachine askNvml() {
  LocalMachine machine;
  DriverLibrary nvml("libnvidia-ml.so.1");
  if (!nvml.call("nvmlInit_v2")) return machine;
  Name name{};
  const auto size = static_cast<unsigned>(name.size());
  if (nvml.call("nvmlSystemGetDriverVersion", name.data(), size))
    machine.driver = parseDriverVersion(name.data());
  unsigned count = 0;
  nvml.call("nvmlDeviceGetCount_v2", &count);
  for (unsigned index = 0; index < count; ++index) {
    void* device = nullptr;
    int major = 0;
    int minor = 0;
    if (nvml.call("nvmlDeviceGetHandleByIndex_v2", index, &device) &&
        nvml.call("nvmlDeviceGetName", device, name.data(), size) &&
        nvml.call("nvmlDeviceGetCudaComputeCapability", device, &major, &minor))
      addGpu(machine, name.data(), major, minor);
  }
  nvml.call("nvmlShutdown");
  return machine;
}

/// Jetson modules and old drivers lack NVML, or its capability query.
void askCuda(LocalMachine& machine) {
  constexpr int majorAttribute = 75; // CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR; the minor one follows.
  DriverLibrary cuda("libcuda.so.1");
  // This gives the newest toolkit that the driver serves, which stands for a branch.
  if (int level = 0; !machine.driver && cuda.call("cuDriverGetVersion", &level))
    if (const std::optional<ToolkitRelease> release = toolkitRelease(decodeToolkitVersion(level)))
      machine.driver = parseDriverVersion(std::to_string(release->driver.branch()));
  int count = 0;
  if (!cuda.call("cuInit", 0U) || !cuda.call("cuDeviceGetCount", &count)) return;
  for (int index = 0; index < count; ++index) {
    Name name{};
    int device = 0;
    int major = 0;
    int minor = 0;
    if (cuda.call("cuDeviceGet", &device, index) &&
        cuda.call("cuDeviceGetName", name.data(), static_cast<int>(name.size()), device) &&
        cuda.call("cuDeviceGetAttribute", &major, majorAttribute, device) &&
        cuda.call("cuDeviceGetAttribute", &minor, majorAttribute + 1, device))
      addGpu(machine, name.data(), major, minor);
  }
}

std::string readKernelFile(const std::string& path) {
  const auto buffer = llvm::MemoryBuffer::getFileAsStream(path);
  return buffer ? (*buffer)->getBuffer().str() : "";
}

/// The kernel module names its GPUs without waking them. No GPUs unless the table knows every name.
LocalMachine askKernelModule() {
  LocalMachine machine;
  const std::string version = readKernelFile("/proc/driver/nvidia/version");
  for (const llvm::StringRef word : llvm::split(llvm::StringRef(version).split('\n').first, ' '))
    if (!machine.driver && word.contains('.')) machine.driver = parseDriverVersion(word);
  for (const std::string& folder : childrenOf("/proc/driver/nvidia/gpus")) {
    const std::string information = readKernelFile(folder + "/information");
    const std::string name =
        llvm::StringRef(information).split("Model:").second.split('\n').first.trim().str();
    const std::vector<Capability> capabilities = capabilitiesOfGpu(name);
    if (capabilities.size() != 1) return {};
    addGpu(machine, name.c_str(), capabilities.front() / 10, capabilities.front() % 10);
  }
  return machine;
}

} // namespace

const LocalMachine& localMachine() {
  static const LocalMachine machine = [] {
    LocalMachine found = askKernelModule();
    if (found.gpus.empty()) found = askNvml();
    if (found.gpus.empty()) askCuda(found);
    return found;
  }();
  return machine;
}

} // namespace cuda_tidy
