#include "engine/frontend/errors.h"

#include "engine/models/models.h"
#include "engine/support/text.h"

#include <clang/Basic/DiagnosticAST.h>
#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/SourceManager.h>

namespace cuda_tidy {
namespace {

using namespace clang;

void explain(unsigned id, ToolkitVersion toolkit, ParseError& error) {
  const std::string name = StringRef(error.message).split('\'').second.split('\'').first.str();
  const Model* model = findModel(name);
  const bool isUndeclared = id == diag::err_undeclared_var_use || id == diag::err_no_template;
  const int removedIn = name == "texture" || name == "surface" ? 12 : (model ? model->removedIn : 0);
  if (id == diag::err_pp_file_not_found) {
    error.message = text("header '{0}' was not found", name);
    error.help = "install the header, or name its folder with --extra-arg=-IFOLDER";

  } else if (isUndeclared && removedIn != 0 && toolkit.major >= removedIn) {
    error.message = text("'{0}' was removed in CUDA {1}", name, removedIn);
    error.help = text("replace it, or lint with headers older than CUDA {0} through --cuda-path", removedIn);
    // Clang keeps a call of an unknown function, and the API table knows what this one does.
    error.losesCode = model == nullptr;
  } else if (id == diag::err_character_not_allowed || id == diag::err_character_not_allowed_identifier) {
    error.help = "code pasted from a web page often has typographic quotes or dashes; type them again";
  }
}

/// Whether the error is at the second of two operands of inline assembly, as in `"r"(a) "l"(b)`.
bool isMissingOperandComma(const Diagnostic& diagnostic) {
  const SourceManager& sources = diagnostic.getSourceManager();
  const auto [file, offset] = sources.getDecomposedSpellingLoc(diagnostic.getLocation());
  const StringRef source = sources.getBufferData(file);
  const auto [constraint, rest] = source.substr(offset + 1).split('"');
  return source.substr(offset).starts_with("\"") && constraint.size() <= 3 && rest.ltrim().starts_with("(") &&
         source.take_front(offset).rtrim(" \t\r\n\\").ends_with(")");
}

} // namespace

bool ErrorCollector::isOnlyClangs(const Diagnostic& diagnostic) const {
  if (dialect_.language != Language::Cuda) return false;
  switch (diagnostic.getID()) {
  // PTX is checked as if it were the host's assembly language.
  case diag::err_asm_invalid_input_constraint:
  case diag::err_asm_invalid_output_constraint:
  case diag::err_asm_invalid_input_size:
  case diag::err_asm_invalid_output_size:
  case diag::err_asm_invalid_escape:
  case diag::err_asm_unknown_register_name:
  case diag::err_asm_expected_string:
  case diag::err_invalid_asm_value_for_constraint:
  // nvcc only warns of a misplaced or odd #pragma unroll.
  case diag::err_pragma_loop_precedes_nonloop:
  case diag::err_pragma_loop_compatibility:
  case diag::err_pragma_loop_invalid_argument_type:
  case diag::err_requires_positive_value:
  // Clang goes on as if the keyword were there.
  case diag::err_missing_dependent_template_keyword:
  case diag::err_cuda_device_kernel_launch_not_supported: return true;
  // nvcc does without the comma. Clang drops only that statement.
  case diag::err_expected:
    if (isMissingOperandComma(diagnostic)) return true;
    break;
  case diag::err_redefinition:
    if (dialect_.isClangCuda) return true;
    break;
  default: break;
  }
  // The toolkit declares the C++ library's math functions again, which only nvcc allows.
  const SourceManager& sources = diagnostic.getSourceManager();
  return sources.getFilename(sources.getExpansionLoc(diagnostic.getLocation()))
      .contains("/crt/math_functions.h");
}

void ErrorCollector::HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic& diagnostic) {
  if (level < DiagnosticsEngine::Error || errors.size() >= parseErrorLimit) return;
  const bool hasPlace = diagnostic.hasSourceManager() && diagnostic.getLocation().isValid();
  const bool isMissingHeader = diagnostic.getID() == diag::err_pp_file_not_found;
  if (hasPlace && !isMissingHeader && isOnlyClangs(diagnostic)) return;
  SmallString<128> message;
  diagnostic.FormatDiagnostic(message);
  ParseError error{.message = std::string(message)};
  if (hasPlace) error.location = diagnostic.getSourceManager().getExpansionLoc(diagnostic.getLocation());
  explain(diagnostic.getID(), dialect_.toolkit, error);
  errors.insert(isMissingHeader ? errors.begin() + missingHeaders_++ : errors.end(), std::move(error));
}

} // namespace cuda_tidy
