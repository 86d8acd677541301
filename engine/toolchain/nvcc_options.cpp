#include "engine/toolchain/nvcc_options.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

namespace cuda_tidy {
namespace {

struct Spellings {
  Nvcc kind;
  bool takesValue;
  const char* names;
};

constexpr Spellings spellings[] = {
    {Nvcc::Arch, true, "-arch --gpu-architecture"},
    {Nvcc::Code, true, "-code --gpu-code"},
    {Nvcc::Gencode, true, "-gencode --generate-code"},
    {Nvcc::Rdc, true, "-rdc --relocatable-device-code"},
    {Nvcc::DeviceCompile, false, "-dc --device-c"},
    {Nvcc::DeviceLink, false, "-dlink --device-link"},
    {Nvcc::Compile, false, "-c --compile -dw --device-w -lib --lib"},
    {Nvcc::Lto, false, "-dlto --dlink-time-opt -lto --lto"},
    {Nvcc::SingleImage, false, "-ptx --ptx -cubin --cubin -optix-ir --optix-ir -ltoir --ltoir"},
    {Nvcc::NoObject, false, "-E --preprocess -M -MM --generate-dependencies -fatbin --fatbin"},
    {Nvcc::Machine, true, "-m --machine"},
    {Nvcc::NoAlignDouble, false, "--no-align-double"},
    {Nvcc::Define, true, "-D --define-macro"},
    {Nvcc::Undefine, true, "-U --undefine-macro"},
    {Nvcc::IncludePath, true, "-I --include-path"},
    {Nvcc::SystemInclude, true, "-isystem --system-include"},
    {Nvcc::PreInclude, true, "-include --pre-include"},
    {Nvcc::Standard, true, "-std --std"},
    {Nvcc::Language, true, "-x --x"},
    {Nvcc::Output, true, "-o --output-file"},
    {Nvcc::HostCompiler, true, "-ccbin --compiler-bindir"},
    {Nvcc::HostOptions, true, "-Xcompiler --compiler-options"},
    {Nvcc::OptionsFile, true, "-optf --options-file"},
    {Nvcc::DefaultStream, true, "-default-stream --default-stream"},
    {Nvcc::ExtendedLambda, false,
     "-extended-lambda --extended-lambda -expt-extended-lambda --expt-extended-lambda"},
    {Nvcc::RelaxedConstexpr, false, "-expt-relaxed-constexpr --expt-relaxed-constexpr"},
    {Nvcc::DeviceDebug, false, "-G --device-debug"},
    {Nvcc::WholeProgram, false, "-ewp --extensible-whole-program"},
    {Nvcc::TemplateDepth, true, "-ftemplate-depth --ftemplate-depth"},
    // Those whose value could be mistaken for a source file or for an option.
    {Nvcc::OtherWithValue, true,
     "-Xlinker --linker-options -Xptxas --ptxas-options -Xnvlink --nvlink-options -Xarchive "
     "--archive-options -Xcudafe -Xcicc -Xfatbin -Xclang -MF --dependency-output -MT "
     "--dependency-target-name -L --library-path -l --library -odir --output-directory -keep-dir --keep-dir "
     "-run-args --run-args"},
};

const Spellings* findSpelling(llvm::StringRef name) {
  static const llvm::StringMap<const Spellings*> byName = [] {
    llvm::StringMap<const Spellings*> map;
    for (const Spellings& option : spellings)
      for (const llvm::StringRef spelling : llvm::split(option.names, ' ')) map[spelling] = &option;
    return map;
  }();
  return byName.lookup(name);
}

NvccOption firstOption(llvm::ArrayRef<std::string> arguments) {
  const llvm::StringRef word = arguments.front();
  const llvm::ArrayRef<std::string> one = arguments.take_front();
  if (!word.starts_with("-")) return {.kind = Nvcc::Input, .value = word, .words = one};
  const auto [name, value] = word.split('=');
  if (const Spellings* option = findSpelling(name)) {
    if (!option->takesValue || name != word || arguments.size() == 1)
      return {.kind = option->kind, .value = value, .words = one};
    return {.kind = option->kind, .value = arguments[1], .words = arguments.take_front(2)};
  }
  if (word == "-m32" || word == "-m64" || word == "--m64")
    return {.kind = Nvcc::Machine, .value = word.take_back(2), .words = one};
  for (const llvm::StringRef joined : {"-I", "-D", "-U", "-isystem"})
    if (word.starts_with(joined))
      return {.kind = findSpelling(joined)->kind, .value = word.drop_front(joined.size()), .words = one};
  return {.kind = Nvcc::Other, .value = word, .words = one};
}

} // namespace

std::vector<NvccOption> parseNvccOptions(llvm::ArrayRef<std::string> arguments) {
  std::vector<NvccOption> options;
  options.reserve(arguments.size());
  for (size_t next = 1; next < arguments.size(); next += options.back().words.size())
    options.push_back(firstOption(arguments.drop_front(next)));
  return options;
}

std::vector<std::string> splitNvccList(llvm::StringRef value) {
  if (!value.empty() && !value.contains(',')) return {value.str()};
  std::vector<std::string> items(1);
  bool quoted = false;
  int depth = 0;
  for (size_t i = 0; i < value.size(); ++i) {
    if (value[i] == '"') quoted = !quoted;
    if (!quoted) depth += (value[i] == '[' || value[i] == '(') - (value[i] == ']' || value[i] == ')');
    if (value.substr(i).starts_with("\\,"))
      items.back() += value[++i];
    else if (value[i] == ',' && !quoted && depth <= 0)
      items.emplace_back();
    else
      items.back() += value[i];
  }
  std::erase(items, "");
  return items;
}

std::vector<std::string> hostOptionWords(llvm::StringRef value) {
  return splitCommandLine(llvm::join(splitNvccList(value), " "));
}

std::vector<std::string> splitCommandLine(llvm::StringRef line) {
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  llvm::SmallVector<const char*, 64> words;
  llvm::cl::TokenizeGNUCommandLine(line, saver, words);
  return {words.begin(), words.end()};
}

} // namespace cuda_tidy
