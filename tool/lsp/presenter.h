#pragma once

#include "checks/finding.h"

#include <llvm/Support/JSON.h>
#include <llvm/Support/LSP/Protocol.h>

#include <functional>
#include <string>
#include <vector>

namespace cuda_tidy {

class Sources;

/// What a client asks code actions for.
struct ActionRequest {
  std::string file;
  llvm::lsp::Range range;
  /// The kinds that it wants; none means all.
  std::vector<std::string> only;
};

/// Turns findings into the protocol's diagnostics and code actions.
class Presenter {
public:
  using UriOf = std::function<std::string(const std::string& file)>;
  Presenter(Sources& sources, UriOf uriOf, bool relatedInformation)
      : sources_(sources), uriOf_(std::move(uriOf)), relatedInformation_(relatedInformation) {}

  [[nodiscard]] llvm::json::Value diagnostic(const Finding& finding) const;
  /// The fixes of the findings on the requested lines, and a way to suppress each.
  [[nodiscard]] llvm::json::Array quickFixes(const std::vector<Finding>& findings,
                                             const ActionRequest& request) const;
  /// One action with every certain fix in the file, or none.
  [[nodiscard]] llvm::json::Array fixAll(std::vector<Finding> findings, const ActionRequest& request) const;

  static constexpr const char* quickFixKind = "quickfix";
  static constexpr const char* fixAllKind = "source.fixAll.cuda-tidy";

private:
  [[nodiscard]] llvm::lsp::Range range(const Location& at) const;
  [[nodiscard]] llvm::json::Object action(const char* kind, const Fix& fix) const;
  [[nodiscard]] Fix suppression(const Finding& finding) const;

  Sources& sources_;
  UriOf uriOf_;
  bool relatedInformation_;
};

} // namespace cuda_tidy
