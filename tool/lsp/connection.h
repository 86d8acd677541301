#pragma once

#include <llvm/Support/JSON.h>
#include <llvm/Support/LSP/Transport.h>

#include <chrono>
#include <optional>
#include <string>

namespace cuda_tidy {

struct Message {
  std::string method;
  /// A notification has none.
  std::optional<llvm::json::Value> id;
  llvm::json::Value params = nullptr;
};

/// JSON-RPC on standard input and output, without a thread.
class Connection {
public:
  Connection();

  /// The next request or notification, unless none arrives within `wait`.
  std::optional<Message> receive(std::chrono::milliseconds wait);
  [[nodiscard]] bool isClosed() const { return input_.isEndOfInput() || input_.hasError(); }

  void notify(llvm::StringRef method, llvm::json::Value params) {
    transport_.notify(method, std::move(params));
  }
  void reply(const llvm::json::Value& id, llvm::json::Value result) {
    transport_.reply(id, std::move(result));
  }
  void refuse(const llvm::json::Value& id, llvm::lsp::ErrorCode code, const std::string& reason);

private:
  llvm::lsp::JSONTransportInputOverFile input_;
  llvm::raw_fd_ostream output_;
  llvm::lsp::JSONTransport transport_;
};

} // namespace cuda_tidy
