// JSON-RPC on standard input and output.
#ifndef CUAHEAD_LSP_CONNECTION_H
#define CUAHEAD_LSP_CONNECTION_H

#include "llvm/Support/LSP/Transport.h"
#include <mutex>

namespace cuahead::lsp {

namespace json = llvm::json;
using llvm::lsp::ErrorCode;

/// A request or a notification from the editor.
struct Message {
  std::string Method;
  /// A notification has none.
  std::optional<json::Value> Id;
  json::Value Parameters = nullptr;
};

/// One thread receives, and any may send.
class Connection {
public:
  Connection() : Transport(stdin, llvm::outs()) {}

  /// Nothing, at the end of the input. Malformed messages are answered here:
  /// LLVM's own loop would stop at the first.
  std::optional<Message> receive();

  /// Only the first reply to a request is sent.
  void reply(const json::Value &Id, json::Value Result);
  void refuse(const json::Value &Id, ErrorCode Code, const llvm::Twine &Why);
  bool awaitsReply(const json::Value &Id);

  void notify(llvm::StringRef Method, json::Value Parameters);
  /// The editor's response is ignored.
  void call(llvm::StringRef Method, json::Value Parameters);

private:
  std::optional<std::string> readBody();
  bool settle(const json::Value &Id);

  std::mutex Lock;
  llvm::lsp::JSONTransport Transport;
  std::vector<json::Value> Unanswered;
  int64_t Calls = 0;
};

} // namespace cuahead::lsp

#endif
