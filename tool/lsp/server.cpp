#include "tool/lsp/server.h"

#include "engine/support/error.h"
#include "engine/support/path.h"
#include "tool/lsp/connection.h"
#include "tool/lsp/workspace.h"

#include <llvm/ADT/StringExtras.h>

namespace cuda_tidy {
namespace {

namespace json = llvm::json;
using llvm::lsp::ErrorCode;
using Clock = Workspace::Clock;

constexpr std::chrono::milliseconds diskPollInterval{500};

/// The value at a path of keys such as "textDocument.uri".
template <class T> std::optional<T> find(const json::Value& params, llvm::StringRef path) {
  const json::Value* value = &params;
  for (const llvm::StringRef key : llvm::split(path, '.'))
    if (!value->getAsObject() || !(value = value->getAsObject()->get(key))) return std::nullopt;
  T result{};
  json::Path::Root root;
  return fromJSON(*value, result, root) ? std::optional(std::move(result)) : std::nullopt;
}

template <class T> T require(const json::Value& params, llvm::StringRef path) {
  std::optional<T> value = find<T>(params, path);
  if (!value) throw UserError(path.str() + " is missing or malformed");
  return std::move(*value);
}

/// Empty for a buffer that is no file.
std::string fileOf(const json::Value& params) {
  auto uri = llvm::expectedToOptional(
      llvm::lsp::URIForFile::fromURI(require<std::string>(params, "textDocument.uri")));
  return uri ? canonicalPath(uri->file()) : "";
}

/// The whole text, which is all that the server's capabilities let a client send.
struct Change {
  std::string text;
};

bool fromJSON(const json::Value& value, Change& change, json::Path path) {
  json::ObjectMapper object(value, path);
  return object && object.map("text", change.text);
}

class Server {
public:
  explicit Server(ServerOptions options)
      : workspace_(std::move(options), [this](json::Object params) {
          connection_.notify("textDocument/publishDiagnostics", std::move(params));
        }) {}

  int run() {
    Clock::time_point nextDiskPoll = Clock::now();
    while (!exited_ && !connection_.isClosed()) {
      if (Clock::now() >= nextDiskPoll) {
        workspace_.noticeChangesOnDisk();
        nextDiskPoll = Clock::now() + diskPollInterval;
      }
      const auto due = state_ == State::Running ? workspace_.nextDue() : std::nullopt;
      if (!due || *due > Clock::now())
        serveClient(std::min(nextDiskPoll, due.value_or(nextDiskPoll)) - Clock::now());
      else
        workspace_.lintNext([this] { return serveClient({}); });
      answerWaiting();
    }
    return state_ == State::ShutDown ? 0 : 1;
  }

private:
  enum class State : uint8_t { New, Running, ShutDown };

  /// Handles all that the client has sent, or sends within `wait`. Returns whether it still wants findings.
  bool serveClient(Clock::duration wait) {
    auto timeout = std::chrono::ceil<std::chrono::milliseconds>(std::max(wait, Clock::duration()));
    while (const std::optional<Message> message =
               exited_ ? std::nullopt : connection_.receive(std::exchange(timeout, {}))) {
      try {
        message->id ? onRequest(*message->id, message->method, message->params)
                    : onNotification(message->method, message->params);
      } catch (const UserError& error) {
        if (message->id)
          connection_.refuse(*message->id, ErrorCode::InvalidParams, error.what());
        else
          llvm::errs() << "cuda-tidy: " << message->method << ": " << error.what() << '\n';
      }
    }
    return state_ == State::Running && !exited_ && !connection_.isClosed();
  }

  void onRequest(const json::Value& id, llvm::StringRef method, const json::Value& params) {
    if (state_ == State::New && method == "initialize") return connection_.reply(id, initialize(params));
    if (state_ == State::New)
      return connection_.refuse(id, ErrorCode::ServerNotInitialized, "initialize must come first");
    if (state_ == State::ShutDown)
      return connection_.refuse(id, ErrorCode::InvalidRequest, "the server is shut down");
    if (method == "shutdown") {
      state_ = State::ShutDown;
      refuseWaiting([](const Waiting&) { return true; }, ErrorCode::RequestCancelled);
      connection_.reply(id, nullptr);
    } else if (method == "textDocument/codeAction") {
      waiting_.push_back({.id = id,
                          .request = {.file = fileOf(params),
                                      .range = require<llvm::lsp::Range>(params, "range"),
                                      .only = find<std::vector<std::string>>(params, "context.only")
                                                  .value_or(std::vector<std::string>())}});
      answerWaiting();
    } else {
      connection_.refuse(id, ErrorCode::MethodNotFound, "unknown method " + method.str());
    }
  }

  json::Object initialize(const json::Value& params) {
    state_ = State::Running;
    workspace_.relatedInformation =
        find<bool>(params, "capabilities.textDocument.publishDiagnostics.relatedInformation").value_or(false);
    constexpr int wholeText = 1;
    json::Object capabilities{
        {"positionEncoding", "utf-16"},
        {"textDocumentSync", json::Object{{"openClose", true}, {"change", wholeText}, {"save", true}}}};
    // Without this support a client takes only commands, not edits.
    if (find<std::vector<std::string>>(
            params, "capabilities.textDocument.codeAction.codeActionLiteralSupport.codeActionKind.valueSet"))
      capabilities["codeActionProvider"] =
          json::Object{{"codeActionKinds", json::Array{Presenter::quickFixKind, Presenter::fixAllKind}}};
    return json::Object{{"capabilities", std::move(capabilities)},
                        {"serverInfo", json::Object{{"name", "cuda-tidy"}, {"version", CUDA_TIDY_VERSION}}}};
  }

  void onNotification(llvm::StringRef method, const json::Value& params) {
    if (method == "exit") exited_ = true;
    if (state_ != State::Running) return;
    if (method == "$/cancelRequest") {
      const json::Value* id = params.getAsObject() ? params.getAsObject()->get("id") : nullptr;
      refuseWaiting([&](const Waiting& waiting) { return id && waiting.id == *id; },
                    ErrorCode::RequestCancelled);
    } else if (method.consume_front("textDocument/")) {
      if (const std::string file = fileOf(params); !file.empty()) onDocument(method, file, params);
    }
  }

  void onDocument(llvm::StringRef event, const std::string& file, const json::Value& params) {
    if (event == "didOpen") {
      workspace_.open(file, require<std::string>(params, "textDocument.uri"),
                      require<std::string>(params, "textDocument.text"),
                      require<int64_t>(params, "textDocument.version"));
    } else if (event == "didChange") {
      for (Change& change : require<std::vector<Change>>(params, "contentChanges"))
        workspace_.edit(file, std::move(change.text), require<int64_t>(params, "textDocument.version"));
      refuseWaiting([&](const Waiting& waiting) { return waiting.request.file == file; },
                    ErrorCode::ContentModified);
    } else if (event == "didSave") {
      workspace_.save(file);
    } else if (event == "didClose") {
      workspace_.close(file);
    }
  }

  /// A request for code actions that waits for its file to be linted.
  struct Waiting {
    json::Value id;
    ActionRequest request;
  };

  void answerWaiting() {
    std::erase_if(waiting_, [&](const Waiting& waiting) {
      std::optional<json::Array> actions = workspace_.actions(waiting.request);
      if (actions) connection_.reply(waiting.id, std::move(*actions));
      return actions.has_value();
    });
  }

  void refuseWaiting(llvm::function_ref<bool(const Waiting&)> isDropped, ErrorCode code) {
    std::erase_if(waiting_, [&](const Waiting& waiting) {
      if (!isDropped(waiting)) return false;
      connection_.refuse(waiting.id, code, "the request is outdated");
      return true;
    });
  }

  Connection connection_;
  Workspace workspace_;
  std::vector<Waiting> waiting_;
  State state_ = State::New;
  bool exited_ = false;
};

} // namespace

int serve(ServerOptions options) { return Server(std::move(options)).run(); }

} // namespace cuda_tidy
