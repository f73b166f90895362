// A compact encoding of the model, for the cache and for build steps. It is
// private to one build of the tool, so it needs no compatibility.
#ifndef CUAHEAD_SUPPORT_ARCHIVE_H
#define CUAHEAD_SUPPORT_ARCHIVE_H

#include "Support/Name.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/LEB128.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/Support/xxhash.h"
#include <optional>
#include <tuple>
#include <variant>
#include <vector>

/// Lists the members that an archive holds.
#define CUAHEAD_FIELDS(...)                                                    \
  auto fields() { return std::tie(__VA_ARGS__); }                              \
  auto fields() const { return std::tie(__VA_ARGS__); }

namespace cuahead {

template <class T>
concept Scalar = std::is_integral_v<T> || std::is_enum_v<T>;
template <class T>
concept Record = requires(T Value) { Value.fields(); };
template <class T>
concept Collection = requires { typename T::iterator; };

class Encoder {
public:
  explicit Encoder(std::string &Bytes) : Out(Bytes) {}

  void put(Scalar auto Value) {
    llvm::encodeSLEB128(static_cast<int64_t>(Value), Out);
  }
  void put(const std::string &Text) {
    put(Text.size());
    Out << Text;
  }
  void put(Name Value) {
    auto [Entry, New] = Names.try_emplace(Value.text().data(), Names.size());
    put(Entry->second);
    if (New)
      put(Value.str());
  }
  template <class T> void put(const std::optional<T> &Value) {
    put(Value.has_value());
    if (Value)
      put(*Value);
  }
  template <class A, class B> void put(const std::pair<A, B> &Value) {
    put(Value.first);
    put(Value.second);
  }
  template <class... Kinds> void put(const std::variant<Kinds...> &Value) {
    put(Value.index());
    std::visit([&](const auto &Held) { put(Held); }, Value);
  }
  void put(const Collection auto &Values) {
    put(Values.size());
    for (const auto &Value : Values)
      put(Value);
  }
  void put(const Record auto &Value) {
    std::apply([&](const auto &...Field) { (put(Field), ...); },
               Value.fields());
  }

private:
  llvm::raw_string_ostream Out;
  llvm::DenseMap<const char *, size_t> Names;
};

/// Reads bytes that passed the checksum, so they are an Encoder's own.
class Decoder {
public:
  explicit Decoder(llvm::StringRef Bytes) : Next(Bytes.bytes_begin()) {}

  template <Scalar T> void get(T &Value) { Value = static_cast<T>(number()); }
  void get(std::string &Text) {
    int64_t Size = number();
    Text.assign(Next, Next + Size);
    Next += Size;
  }
  void get(Name &Value) {
    size_t Index = number();
    if (Index == Names.size()) {
      std::string Text;
      get(Text);
      Names.emplace_back(Text);
    }
    Value = Names[Index];
  }
  template <class T> void get(std::optional<T> &Value) {
    if (number())
      get(Value.emplace());
  }
  template <class A, class B> void get(std::pair<A, B> &Value) {
    get(const_cast<std::remove_const_t<A> &>(Value.first));
    get(Value.second);
  }
  template <class... Kinds> void get(std::variant<Kinds...> &Value) {
    int64_t Skipped = number();
    ((Skipped-- == 0 ? get(Value.template emplace<Kinds>()) : void()), ...);
  }
  template <Collection T> void get(T &Values) {
    int64_t Left = number();
    if constexpr (requires { Values.reserve(Left); })
      Values.reserve(Left);
    for (; Left > 0; --Left) {
      typename T::value_type Value{};
      get(Value);
      Values.insert(Values.end(), std::move(Value));
    }
  }
  void get(Record auto &Value) {
    std::apply([&](auto &...Field) { (get(Field), ...); }, Value.fields());
  }

private:
  int64_t number() { return llvm::decodeSLEB128AndInc(Next, nullptr); }

  const uint8_t *Next;
  std::vector<Name> Names;
};

/// Sixteen hexadecimal digits that stand for `Bytes`.
std::string digest(llvm::StringRef Bytes);

template <class T> std::string encode(const T &Value) {
  std::string Bytes;
  Encoder(Bytes).put(Value);
  return digest(Bytes) + Bytes;
}

/// Nothing, if the bytes were damaged.
template <class T> std::optional<T> decode(llvm::StringRef Bytes) {
  constexpr size_t DigestSize = 16;
  llvm::StringRef Payload = Bytes.substr(DigestSize);
  if (Bytes.take_front(DigestSize) != digest(Payload))
    return std::nullopt;
  T Value{};
  Decoder(Payload).get(Value);
  return Value;
}

} // namespace cuahead

#endif
