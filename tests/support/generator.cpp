#include "tests/support/generator.h"

#include "engine/support/text.h"

#include <llvm/ADT/StringExtras.h>

#include <random>

namespace cuda_tidy {
namespace {

constexpr const char* preamble = R"(#include <array>
#include <functional>
#include <map>
#include <memory>
#include <vector>
__global__ void touch(float* p) { *p = 1; }
static void ok(cudaError_t status) { if (status != cudaSuccess) abort(); }
struct Two { float *first, *second; };
struct Nest { int tag; Two inner; };
struct Derived : Two { float* pick() const { return second; } };
template <class T> class Box {
public:
  explicit Box(T item) : item_(item) {}
  T get() const { return item_; }
  void set(T item) { item_ = item; }
private:
  T item_;
};
template <class T> T same(T item) { return item; }
template <class F> float* invoke(F function) { return function(); }
static float* latter(float*, float* p) { return p; }
static float* either(bool first, float* a, float* b) { return first ? a : b; }
static void assign(float** to, float* p) { *to = p; }
static Two both(float* a, float* b) { return {a, b}; }
)";

/// Each sets $O to what $I points into. $D points to the other side, $T is a free name and $F is unknown.
constexpr std::array carriers{
    "$O = $I;",
    "$O = (float*)((char*)$I + 4);",
    "$O = reinterpret_cast<float*>(reinterpret_cast<size_t>($I) + 4);",
    "$O = &$I[1];",
    "Two $T{$D, $I}; $O = $T.second;",
    "Two $T{$I, $D}; Two $Tb = $T; $T.first = $D; $O = $Tb.first;",
    "Nest $T = {}; $T.inner = both($D, $I); $O = $T.inner.second;",
    "Two* $T = new Two{$D, $I}; $O = $T->second; delete $T;",
    "Derived $T; $T.first = $D; $T.second = $I; $O = $T.pick();",
    "auto [$T, $Tb] = both($D, $I); $O = $Tb;",
    "float* $T[3] = {$D, $I, $D}; $O = $T[1];",
    "Two $T[2] = {{$D, $D}, {$I, $D}}; $O = $T[1].first;",
    "$O = $D; float*& $T = $O; $T = $I;",
    "$O = $D; float** $T = &$O; *$T = $I;",
    "static float* $T; $T = $I; $O = $T;",
    "$O = latter($D, $I);",
    "$O = $D; assign(&$O, $I);",
    "$O = either(false, $D, $I);",
    "auto $T = &latter; $O = $T($D, $I);",
    "$O = same($I);",
    "Box<float*> $T($D); $T.set($I); $O = $T.get();",
    "$O = invoke([=] { return $I; });",
    "$O = $D; auto $T = [&] { $O = $I; }; $T();",
    "$O = [](auto, auto b) { return b; }($D, $I);",
    "std::function<float*()> $T = [=] { return $I; }; $O = $T();",
    "$O = $D; float* $T = $I; std::swap($O, $T);",
    "Two $T{$D, $D}, $Tb{$I, $D}; std::swap($T, $Tb); $O = $T.first;",
    "$O = $D; if ($F) $O = $I; else $O = $I + 1;",
    "$O = $D; bool $T = $F; if ($T) $O = $I; if (!$T) $O = $I;",
    "$O = $D; switch (sizeof(float)) { case 4: $O = $I; break; default: break; }",
    "$O = $F ? $I : nullptr; if (!$O) abort();",
    "$O = nullptr; for (int $T = 0; $T < 3; ++$T) $O = $I + $T;",
    "$O = $I; for (int $T = 0; $T < 3 && $F; ++$T) ++$O;",
    "$O = $D; do { $O = $I; } while (false);",
    "float* $T[4]; for (int $Tb = 0; $Tb < 4; ++$Tb) $T[$Tb] = $I; $O = $T[2];",
    "std::vector<float*> $T; $T.push_back($I); $O = $T.back();",
    "std::vector<float*> $T(2); $T[0] = $D; $T[1] = $I; $O = $T[1];",
    "std::array<float*, 2> $T{$D, $I}; $O = $T[1];",
    "auto $T = std::make_pair($D, $I); $O = $T.second;",
    "std::map<int, float*> $T; $T[1] = $I; $O = $T.at(1);",
    "std::unique_ptr<float[]> $T($I); $O = $T.release();",
};

/// After these, $O may be on either side.
constexpr std::array mixers{
    "$O = $F ? $I : $D;",
    "$O = either($F, $D, $I);",
    "$O = $I; float* $T = $D; if ($F) std::swap($O, $T);",
    "$O = $I; float* $T = $D; for (int $Tb = 0; flags[$Tb]; ++$Tb) std::swap($O, $T);",
    "float* $T[2] = {$I, $D}; $O = $T[$F];",
    "std::vector<float*> $T; $T.push_back($I); $T.push_back($D); $O = $T[$F];",
    "std::map<int, float*> $T; $T[0] = $I; $T[1] = $D; $O = $T[$F];",
};

enum class Side : uint8_t { Device, Pageable, Pinned, Managed, Mixed };

struct Allocator {
  Side side;
  const char* allocate;
  const char* release;
};

constexpr std::array<Allocator, 6> allocators{{
    {Side::Device, "ok(cudaMalloc(&$O, 256));", "ok(cudaFree($O));"},
    {Side::Pageable, "$O = (float*)malloc(256);", "free($O);"},
    {Side::Device, "ok(cudaMallocAsync((void**)&$O, 256, 0));", "ok(cudaFreeAsync($O, 0));"},
    {Side::Pageable, "$O = new float[64];", "delete[] $O;"},
    {Side::Pinned, "ok(cudaMallocHost(&$O, 256));", "ok(cudaFreeHost($O));"},
    {Side::Managed, "ok(cudaMallocManaged(&$O, 256));", "ok(cudaFree($O));"},
}};

class Generator {
public:
  Generator(unsigned seed, Style style) : random_(seed), style_(style) {}

  std::string program() {
    helpers_.clear();
    const Allocator& allocator = pick(allocators);
    const Allocator& other = allocators.at(allocator.side == Side::Device ? 1 : 0);
    const Names origin{.out = newName()};
    const Names decoy{.out = newName()};
    std::string body = declaring(allocator.allocate, origin) + declaring(other.allocate, decoy);
    Side side = allocator.side;
    std::string pointer = origin.out;
    const size_t steps = 1 + below(5);
    for (size_t step = 0; step < steps; ++step) {
      const bool mixes = below(12) == 0;
      if (mixes) side = Side::Mixed;
      const Names names{.in = pointer, .decoy = decoy.out, .out = newName(), .flag = step};
      body += carry(mixes ? pick(mixers) : pick(carriers), names);
      pointer = names.out;
    }
    body += use(side, other.side, {.in = pointer, .decoy = decoy.out});
    body += written(allocator.release, origin) + written(other.release, decoy);
    return helpers_ + "void " + newName() + "(const bool* flags) {\n" + body + "}\n";
  }

private:
  struct Names {
    std::string in;
    std::string decoy;
    std::string out;
    size_t flag = 0;
  };

  size_t below(size_t limit) { return random_() % limit; }
  template <class T, size_t size> const T& pick(const std::array<T, size>& items) {
    return items.at(below(size));
  }

  std::string newName() {
    constexpr std::array misleading{"d_data", "h_data", "hostPtr", "devPtr", "gpu"};
    ++names_;
    return text("{0}{1}", style_ == Style::MisleadingNames ? misleading.at(names_ % misleading.size()) : "v",
                names_);
  }

  static std::string filled(llvm::StringRef pattern, const Names& names) {
    std::string result = pattern.split('$').first.str();
    for (const llvm::StringRef part : llvm::drop_begin(llvm::split(pattern, '$'))) {
      const std::array values{names.in, names.decoy, names.out, names.out + "t",
                              text("flags[{0}]", names.flag)};
      result += values.at(llvm::StringRef("IDOTF").find(part.front())) + part.drop_front().str();
    }
    return result;
  }

  [[nodiscard]] std::string written(llvm::StringRef pattern, const Names& names) const {
    const std::string line = filled(pattern, names);
    return llvm::join(llvm::split(line, ' '),
                      style_ == Style::Reformatted ? " /* cudaFree(p); */\r\n\t" : " ") +
           "\n";
  }

  [[nodiscard]] std::string declaring(const char* pattern, const Names& names) const {
    return written(text("float* $O; {0}", pattern), names);
  }

  /// Returns the call of a new function with that body.
  std::string inHelper(const char* result, const std::string& body, const Names& names) {
    const std::string name = newName();
    helpers_ += text("static {0} {1}(float* {2}, float* {3}, const bool* flags) {{\n{4}}\n", result, name,
                     names.in, names.decoy, body);
    return text("{0}({1}, {2}, flags);\n", name, names.in, names.decoy);
  }

  std::string carry(const char* pattern, const Names& names) {
    std::string code = declaring(pattern, names);
    if (style_ != Style::InHelpers) return code;
    return "float* " + names.out + " = " + inHelper("float*", code + written("return $O;", names), names);
  }

  std::string use(Side side, Side decoy, const Names& names) {
    const auto marked = [&](const std::string& pattern, bool isFault, const char* check) {
      const std::string line = filled(pattern, names) + (isFault ? text(" // expect: {0}\n", check) : "\n");
      return style_ == Style::InHelpers ? inHelper("void", line, names) : line;
    };
    const size_t kind = below(3);
    if (kind == 0) return marked("*$I = 1;", side == Side::Device, "device-pointer-on-host");
    if (kind == 1)
      return marked("touch<<<1, 1>>>($I);", side == Side::Pageable, "host-pointer-to-kernel") +
             "ok(cudaGetLastError()); ok(cudaDeviceSynchronize());\n";
    const bool claimsDevice = below(2) == 0;
    const bool isWrong = claimsDevice ? side == Side::Pageable || side == Side::Pinned : side == Side::Device;
    return marked(text("ok(cudaMemcpy($D, $I, 4, cudaMemcpy{0}To{1}));", claimsDevice ? "Device" : "Host",
                       decoy == Side::Device ? "Device" : "Host"),
                  isWrong, "memcpy-direction");
  }

  std::mt19937 random_;
  Style style_;
  size_t names_ = 0;
  std::string helpers_;
};

} // namespace

std::string generatePrograms(unsigned seed, int count, Style style) {
  Generator generator(seed, style);
  std::string source = preamble;
  for (int program = 0; program < count; ++program) source += generator.program();
  return source;
}

} // namespace cuda_tidy
