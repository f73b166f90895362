#include "lsp/Connection.h"
#include <iostream>

using llvm::StringRef;

namespace cuahead::lsp {
namespace {

constexpr size_t MaxMessageBytes = 64 << 20;
constexpr int MaxNesting = 100;

/// The JSON parser recurses, so depth is measured before it runs.
bool nestsTooDeeply(StringRef Text) {
  int Depth = 0;
  bool Quoted = false;
  for (size_t Index = 0; Index < Text.size() && Depth <= MaxNesting; ++Index) {
    char Next = Text[Index];
    if (Next == '"')
      Quoted = !Quoted;
    else if (Quoted)
      Index += Next == '\\';
    else
      Depth += (Next == '[' || Next == '{') - (Next == ']' || Next == '}');
  }
  return Depth > MaxNesting;
}

llvm::Expected<json::Value> parse(const std::string &Body) {
  if (nestsTooDeeply(Body))
    return llvm::createStringError("the message nests deeper than %d levels",
                                   MaxNesting);
  return json::parse(json::isUTF8(Body) ? Body : json::fixUTF8(Body));
}

} // namespace

std::optional<std::string> Connection::readBody() {
  constexpr StringRef Field = "content-length:";
  std::optional<size_t> Length;
  for (std::string Line; std::getline(std::cin, Line);) {
    StringRef Header = StringRef(Line).trim();
    // After a wrong length, the rest of that message precedes the field.
    size_t Start = Header.rfind_insensitive(Field), Size = 0;
    if (Start != StringRef::npos &&
        llvm::to_integer(Header.substr(Start + Field.size()).trim(), Size, 10))
      Length = Size;
    if (!Header.empty() || !Length)
      continue;
    if (*Length <= MaxMessageBytes) {
      std::string Body(*Length, '\0');
      if (!std::cin.read(Body.data(), Body.size()))
        break;
      return Body;
    }
    refuse(nullptr, ErrorCode::InvalidRequest,
           "the message is longer than " + llvm::Twine(MaxMessageBytes >> 20) +
               " MiB");
    Length.reset();
  }
  return std::nullopt;
}

std::optional<Message> Connection::receive() {
  while (std::optional<std::string> Body = readBody()) {
    llvm::Expected<json::Value> Parsed = parse(*Body);
    if (!Parsed) {
      refuse(nullptr, ErrorCode::ParseError, toString(Parsed.takeError()));
      continue;
    }
    json::Object None;
    json::Object &Fields =
        Parsed->getAsObject() ? *Parsed->getAsObject() : None;
    std::optional<StringRef> Method = Fields.getString("method");
    if (!Method && (Fields.get("result") || Fields.get("error")))
      continue;

    Message Received;
    if (const json::Value *Id = Fields.get("id")) {
      Received.Id = *Id;
      std::lock_guard Guard(Lock);
      Unanswered.push_back(*Id);
    }
    if (!Method) {
      refuse(Received.Id.value_or(nullptr), ErrorCode::InvalidRequest,
             "the message names no method");
      continue;
    }
    Received.Method = *Method;
    if (json::Value *Parameters = Fields.get("params"))
      Received.Parameters = std::move(*Parameters);
    return Received;
  }
  return std::nullopt;
}

bool Connection::settle(const json::Value &Id) {
  auto Found = llvm::find(Unanswered, Id);
  if (Found == Unanswered.end())
    return false;
  Unanswered.erase(Found);
  return true;
}

void Connection::reply(const json::Value &Id, json::Value Result) {
  std::lock_guard Guard(Lock);
  if (settle(Id))
    Transport.reply(Id, std::move(Result));
}

void Connection::refuse(const json::Value &Id, ErrorCode Code,
                        const llvm::Twine &Why) {
  std::lock_guard Guard(Lock);
  if (settle(Id) || Id.getAsNull())
    Transport.reply(Id, llvm::make_error<llvm::lsp::LSPError>(Why.str(), Code));
}

bool Connection::awaitsReply(const json::Value &Id) {
  std::lock_guard Guard(Lock);
  return llvm::is_contained(Unanswered, Id);
}

void Connection::notify(StringRef Method, json::Value Parameters) {
  std::lock_guard Guard(Lock);
  Transport.notify(Method, std::move(Parameters));
}

void Connection::call(StringRef Method, json::Value Parameters) {
  std::lock_guard Guard(Lock);
  Transport.call(Method, std::move(Parameters), ++Calls);
}

} // namespace cuahead::lsp
