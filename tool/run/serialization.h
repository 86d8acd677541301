#pragma once

// The bytes in which results cross from a worker and rest in the cache. Only the build that wrote them reads
// them, so they carry no version. Any plain struct of numbers, strings, vectors and such structs will do.

#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <cstring>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace cuda_tidy {
namespace serialization {

struct Anything {
  template <class T> operator T() const;
};

template <class T, class... Members> constexpr size_t memberCount() {
  if constexpr (requires { T{Members{}..., Anything{}}; })
    return memberCount<T, Members..., Anything>();
  else
    return sizeof...(Members);
}

/// Calls `visit` with all the members of a struct, so that a new member cannot be forgotten.
template <class T, class Visit> void withMembers(T& value, Visit visit) {
  constexpr size_t count = memberCount<std::remove_const_t<T>>();
  static_assert(count >= 2 && count <= 24, "add a line below");
  // clang-format off
  // NOLINTBEGIN(bugprone-macro-parentheses)
#define MEMBERS(size, ...) if constexpr (count == size) { auto& [__VA_ARGS__] = value; visit(__VA_ARGS__); }
  // NOLINTEND(bugprone-macro-parentheses)
  MEMBERS(2, a, b)
  MEMBERS(3, a, b, c)
  MEMBERS(4, a, b, c, d)
  MEMBERS(5, a, b, c, d, e)
  MEMBERS(6, a, b, c, d, e, f)
  MEMBERS(7, a, b, c, d, e, f, g)
  MEMBERS(8, a, b, c, d, e, f, g, h)
  MEMBERS(9, a, b, c, d, e, f, g, h, i)
  MEMBERS(10, a, b, c, d, e, f, g, h, i, j)
  MEMBERS(11, a, b, c, d, e, f, g, h, i, j, k)
  MEMBERS(12, a, b, c, d, e, f, g, h, i, j, k, l)
  MEMBERS(13, a, b, c, d, e, f, g, h, i, j, k, l, m)
  MEMBERS(14, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
  MEMBERS(15, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)
  MEMBERS(16, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
  MEMBERS(17, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q)
  MEMBERS(18, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r)
  MEMBERS(19, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s)
  MEMBERS(20, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t)
  MEMBERS(21, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u)
  MEMBERS(22, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v)
  MEMBERS(23, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w)
  MEMBERS(24, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x)
#undef MEMBERS
  // clang-format on
}

template <class T>
concept Bytes = std::is_trivially_copyable_v<T>;
template <class T>
concept Sequence = requires(T sequence) { sequence.resize(0); };

template <class T> void write(std::string& bytes, const T& value) {
  if constexpr (Bytes<T>) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (!Sequence<T>) {
    withMembers(value, [&](const auto&... members) { (write(bytes, members), ...); });
  } else {
    write(bytes, static_cast<uint32_t>(value.size()));
    if constexpr (Bytes<typename T::value_type>)
      bytes.append(reinterpret_cast<const char*>(value.data()),
                   value.size() * sizeof(typename T::value_type));
    else
      for (const auto& item : value) write(bytes, item);
  }
}

/// Leaves out padding, whose bytes differ from run to run.
template <class T> void writeKey(std::string& bytes, const T& value) {
  if constexpr ((Bytes<T> && std::has_unique_object_representations_v<T>) || std::is_same_v<T, std::string>) {
    write(bytes, value);
  } else if constexpr (Sequence<T>) {
    write(bytes, value.size());
    for (const auto& item : value) writeKey(bytes, item);
  } else {
    withMembers(value, [&](const auto&... members) { (writeKey(bytes, members), ...); });
  }
}

inline bool take(llvm::StringRef& bytes, void* destination, size_t size) {
  if (size > bytes.size()) return false;
  if (size != 0) std::memcpy(destination, bytes.data(), size);
  bytes = bytes.drop_front(size);
  return true;
}

template <class T> bool read(llvm::StringRef& bytes, T& value) {
  if constexpr (Bytes<T>) {
    return take(bytes, &value, sizeof value);
  } else if constexpr (!Sequence<T>) {
    bool isWhole = false;
    withMembers(value, [&](auto&... members) { isWhole = (read(bytes, members) && ...); });
    return isWhole;
  } else {
    uint32_t size = 0;
    if (!read(bytes, size) || size > bytes.size()) return false;
    value.resize(size);
    if constexpr (Bytes<typename T::value_type>)
      return take(bytes, value.data(), size * sizeof(typename T::value_type));
    else
      return std::ranges::all_of(value, [&](auto& item) { return read(bytes, item); });
  }
}

} // namespace serialization

template <class T> std::string serialize(const T& value) {
  std::string bytes;
  serialization::write(bytes, value);
  return bytes;
}

/// Equal values give equal bytes.
template <class T> std::string keyOf(const T& value) {
  std::string bytes;
  serialization::writeKey(bytes, value);
  return bytes;
}

/// Nothing unless `bytes` is exactly one T.
template <class T> std::optional<T> deserialize(llvm::StringRef bytes) {
  T value{};
  if (!serialization::read(bytes, value) || !bytes.empty()) return std::nullopt;
  return value;
}

} // namespace cuda_tidy
