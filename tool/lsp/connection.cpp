#include "tool/lsp/connection.h"

#include "engine/support/encoding.h"
#include "engine/support/json.h"

#include <poll.h>
#include <unistd.h>

namespace cuda_tidy {

using llvm::lsp::ErrorCode;

Connection::Connection()
    : input_(stdin), output_(dup(STDOUT_FILENO), /*shouldClose=*/true), transport_(stdin, output_) {
  // A stray print in a parse must not break a frame.
  dup2(STDERR_FILENO, STDOUT_FILENO);
  // poll() cannot see a message that sits in a buffer.
  setvbuf(stdin, nullptr, _IONBF, 0);
}

std::optional<Message> Connection::receive(std::chrono::milliseconds wait) {
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
  std::string frame;
  if (isClosed() || poll(&input, 1, static_cast<int>(wait.count())) <= 0 || failed(input_.readMessage(frame)))
    return std::nullopt;
  // An editor may pass on the bytes of a file that is not UTF-8.
  llvm::Expected<llvm::json::Value> parsed = parseJson(llvm::json::isUTF8(frame) ? frame : toUtf8(frame));
  if (!parsed) {
    refuse(nullptr, ErrorCode::ParseError, toString(parsed.takeError()));
    return std::nullopt;
  }
  llvm::json::Object* object = parsed->getAsObject();
  const auto method = object ? object->getString("method") : std::nullopt;
  if (!method) {
    refuse(nullptr, ErrorCode::InvalidRequest, "the message has no method");
    return std::nullopt;
  }
  Message message{.method = method->str()};
  if (const llvm::json::Value* id = object->get("id")) message.id = *id;
  if (llvm::json::Value* params = object->get("params")) message.params = std::move(*params);
  return message;
}

void Connection::refuse(const llvm::json::Value& id, ErrorCode code, const std::string& reason) {
  transport_.reply(id, llvm::make_error<llvm::lsp::LSPError>(toUtf8(reason), code));
}

} // namespace cuda_tidy
