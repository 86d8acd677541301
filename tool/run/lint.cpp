#include "tool/run/lint.h"

#include "support/error.h"

namespace cuda_tidy {

LintResult lint(const LintOptions&, Sources&) { throw UserError("linting is not implemented yet"); }

} // namespace cuda_tidy
