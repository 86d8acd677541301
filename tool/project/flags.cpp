#include "tool/project/flags.h"

#include "engine/toolchain/nvcc_options.h"

#include <clang/Basic/LangStandard.h>
#include <clang/Options/Options.h>
#include <llvm/Option/ArgList.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/TargetParser/X86TargetParser.h>

namespace cuda_tidy {
namespace {

using namespace clang::options;

/// Flags that change what parses or which macros are predefined. -O is left out: it only slows parsing.
constexpr ID languageOptions[] = {OPT_fexceptions,
                                  OPT_fno_exceptions,
                                  OPT_frtti,
                                  OPT_fno_rtti,
                                  OPT_fsigned_char,
                                  OPT_funsigned_char,
                                  OPT_fshort_enums,
                                  OPT_fshort_wchar,
                                  OPT_fms_extensions,
                                  OPT_fchar8__t,
                                  OPT_fno_char8__t,
                                  OPT_fgpu_rdc,
                                  OPT_fgnu89_inline,
                                  OPT_fno_operator_names,
                                  OPT_fno_access_control,
                                  OPT_fdeclspec,
                                  OPT_fblocks,
                                  OPT_fno_gnu_keywords};

constexpr ID numericLimits[] = {OPT_ftemplate_depth_EQ, OPT_fconstexpr_depth_EQ, OPT_fconstexpr_steps_EQ,
                                OPT_fbracket_depth_EQ};

bool isNumber(llvm::StringRef value) {
  unsigned number = 0;
  return !value.getAsInteger(10, number);
}

/// Whether the flag picks instructions that this machine's kind of processor has.
bool isUsableProcessorFlag(const llvm::opt::Arg& argument) {
  static const llvm::Triple host(llvm::sys::getProcessTriple());
  if (argument.getOption().matches(OPT_m_x86_Features_Group))
    return host.isX86() && argument.getNumValues() == 0;
  if (!argument.getOption().matches(OPT_march_EQ)) return false;
  const llvm::StringRef name = argument.getValue();
  if (host.isX86()) return name == "native" || llvm::X86::parseArchX86(name, true) != llvm::X86::CK_None;
  return host.isAArch64() && (name == "native" || name.starts_with("armv8") || name.starts_with("armv9"));
}

void addMacro(const char* flag, llvm::StringRef definition, SourceFlags& flags) {
  if (!definition.empty()) flags.options.push_back(flag + definition.str());
}

void readHostArgument(const llvm::opt::Arg& argument, SourceFlags& flags) {
  const llvm::opt::Option option = argument.getOption().getUnaliasedOption();
  const llvm::StringRef value = argument.getNumValues() > 0 ? argument.getValue() : "";
  switch (option.getID()) {
  case OPT_INPUT: flags.inputs.push_back(value.str()); break;
  case OPT_D: addMacro("-D", value, flags); break;
  case OPT_U: addMacro("-U", value, flags); break;
  case OPT_I: flags.includeDirs.push_back({.flag = "-I", .path = value.str()}); break;
  case OPT_iquote: flags.includeDirs.push_back({.flag = "-iquote", .path = value.str()}); break;
  case OPT_idirafter: flags.includeDirs.push_back({.flag = "-idirafter", .path = value.str()}); break;
  case OPT_isystem: flags.includeDirs.push_back({.flag = "-isystem", .path = value.ltrim('=').str()}); break;
  case OPT_include: flags.preIncludes.push_back({.flag = "-include", .path = value.str()}); break;
  case OPT_imacros: flags.preIncludes.push_back({.flag = "-imacros", .path = value.str()}); break;
  case OPT_std_EQ: flags.standard = value; break;
  case OPT_x: flags.language = value; break;
  case OPT_o: flags.output = value; break;
  case OPT_c: flags.links = false; break;
  case OPT_cuda_path_EQ: flags.cudaPath = value; break;
  case OPT_pthread: addMacro("-D", "_REENTRANT", flags); break;
  case OPT_fopenmp:
  case OPT_fopenmp_EQ: flags.options.emplace_back("-fopenmp"); break;
  default:
    if (llvm::is_contained(languageOptions, option.getID()) || isUsableProcessorFlag(argument) ||
        (llvm::is_contained(numericLimits, option.getID()) && isNumber(value)))
      flags.options.push_back(option.getPrefixedName().str() + value.str());
  }
}

void readHostFlags(llvm::ArrayRef<std::string> words, SourceFlags& flags) {
  llvm::SmallVector<const char*, 64> pointers;
  for (size_t i = 0; i < words.size(); ++i) {
    // CMake names a precompiled header's source to clang in this way.
    if (words[i] == "-Xclang" && i + 3 < words.size() && words[i + 1] == "-include") {
      pointers.append({"-include", words[i + 3].c_str()});
      i += 3;
    } else {
      pointers.push_back(words[i].c_str());
    }
  }
  unsigned missingIndex = 0;
  unsigned missingCount = 0;
  const llvm::opt::InputArgList arguments = clang::getDriverOptTable().ParseArgs(
      pointers, missingIndex, missingCount, llvm::opt::Visibility(ClangOption));
  for (const llvm::opt::Arg* argument : arguments) readHostArgument(*argument, flags);
}

void addPaths(const char* flag, llvm::StringRef list, std::vector<SourceFlags::Path>& paths) {
  for (const std::string& path : splitNvccList(list))
    paths.push_back({.flag = flag, .path = llvm::StringRef(path).trim('"').str()});
}

SourceFlags readNvccFlags(llvm::ArrayRef<std::string> arguments) {
  SourceFlags flags;
  std::vector<std::string> hostWords;
  bool relocatable = false;
  for (const auto& [kind, value, words] : parseNvccOptions(arguments)) {
    switch (kind) {
    case Nvcc::Input: flags.inputs.push_back(value.str()); break;
    case Nvcc::Define:
    case Nvcc::Undefine:
      for (const std::string& macro : splitNvccList(value))
        addMacro(kind == Nvcc::Define ? "-D" : "-U", macro, flags);
      break;
    case Nvcc::IncludePath: addPaths("-I", value, flags.includeDirs); break;
    case Nvcc::SystemInclude: addPaths("-isystem", value, flags.includeDirs); break;
    case Nvcc::PreInclude: addPaths("-include", value, flags.preIncludes); break;
    case Nvcc::Standard: flags.standard = value; break;
    case Nvcc::Language: flags.language = value; break;
    case Nvcc::Output: flags.output = value; break;
    case Nvcc::HostCompiler: flags.hostCompiler = value; break;
    case Nvcc::HostOptions: llvm::append_range(hostWords, hostOptionWords(value)); break;
    case Nvcc::TemplateDepth: hostWords.push_back("-ftemplate-depth=" + value.str()); break;
    case Nvcc::ExtendedLambda: addMacro("-D", "__CUDACC_EXTENDED_LAMBDA__", flags); break;
    case Nvcc::RelaxedConstexpr: addMacro("-D", "__CUDACC_RELAXED_CONSTEXPR__", flags); break;
    case Nvcc::DeviceDebug: addMacro("-D", "__CUDACC_DEBUG__", flags); break;
    case Nvcc::WholeProgram: addMacro("-D", "__CUDACC_EWP__", flags); break;
    case Nvcc::DefaultStream:
      if (value == "per-thread") addMacro("-D", "CUDA_API_PER_THREAD_DEFAULT_STREAM=1", flags);
      break;
    case Nvcc::Rdc: relocatable = value == "true"; break;
    case Nvcc::DeviceCompile: relocatable = true; [[fallthrough]];
    case Nvcc::Compile:
    case Nvcc::SingleImage:
    case Nvcc::NoObject: flags.links = false; break;
    case Nvcc::Other: // nvcc may forward it. Its own -lineinfo or -objtemp would read as -l and -o.
      if (value.starts_with("-f") || value.starts_with("-m") || value == "-pthread")
        hostWords.push_back(value.str());
      break;
    default: break;
    }
  }
  if (relocatable) flags.options.insert(flags.options.end(), {"-fgpu-rdc", "-D__CUDACC_RDC__"});
  if (hostWords.empty()) return flags;
  SourceFlags host;
  readHostFlags(hostWords, host);
  llvm::append_range(flags.includeDirs, host.includeDirs);
  llvm::append_range(flags.preIncludes, host.preIncludes);
  llvm::append_range(flags.options, host.options);
  if (flags.standard.empty()) flags.standard = host.standard;
  return flags;
}

} // namespace

SourceFlags readFlags(Compiler compiler, llvm::ArrayRef<std::string> arguments) {
  if (compiler == Compiler::Nvcc) return readNvccFlags(arguments);
  SourceFlags flags;
  readHostFlags(arguments.drop_front(), flags);
  return flags;
}

std::string standardFlag(llvm::StringRef standard, Language language, Compiler compiler) {
  const bool isC = language == Language::C;
  const clang::LangStandard* known = clang::LangStandard::getLangStandardForName(standard);
  if (!known || known->getLanguage() != (isC ? clang::Language::C : clang::Language::CXX))
    return isC ? "-std=gnu17" : "-std=gnu++17";
  // Current CUDA headers need C++11 at least, and nvcc's front end keeps the GNU extensions on.
  if (language == Language::Cuda && !known->isCPlusPlus11()) return "-std=gnu++11";
  if (compiler == Compiler::Nvcc && standard.starts_with("c++"))
    return "-std=gnu" + standard.drop_front().str();
  return "-std=" + standard.str();
}

} // namespace cuda_tidy
