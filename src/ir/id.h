// Dense ids, and the arrays that they index.
#pragma once

#include <cassert>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

namespace pleat {

template <class Tag>
struct Id {
  static constexpr uint32_t noIndex = ~0U;
  uint32_t index = noIndex;

  constexpr Id() = default;
  constexpr explicit Id(size_t position) : index(static_cast<uint32_t>(position)) {}
  constexpr explicit operator bool() const { return index != noIndex; }
  constexpr auto operator<=>(const Id &) const = default;
};

/// As push_back, for an aggregate that has just been made. That would put it on the stack field by field and
/// then copy it with wide loads, which stall until the narrow stores are done.
template <class T>
void appendInPlace(std::vector<T> &list, std::type_identity_t<T> element) {
  list.emplace_back() = std::move(element);
}

/// A side table with one element for each id.
template <class Key, class T>
class IdVector : public std::vector<T> {
public:
  using std::vector<T>::vector;
  T &operator[](Key key) { return std::vector<T>::operator[](key.index); }
  const T &operator[](Key key) const { return std::vector<T>::operator[](key.index); }
  Key append(T element) {
    appendInPlace<T>(*this, std::move(element));
    return Key(this->size() - 1);
  }
};

/// A run of elements in a pool. Unlike a span, it stays valid when the pool grows.
struct Range {
  uint32_t first = 0;
  uint32_t count = 0;

  constexpr uint32_t end() const { return first + count; }
  constexpr bool empty() const { return count == 0; }
  template <class Pool>
  auto of(Pool &pool) const {
    return std::span(pool.data() + first, count);
  }
};

/// Counts through consecutive ids.
template <class Key>
class IdRange {
public:
  struct Iterator {
    uint32_t index;
    Key operator*() const { return Key(index); }
    void operator++() { ++index; }
    bool operator==(const Iterator &) const = default;
  };
  explicit IdRange(Range range) : range_(range) {}
  Iterator begin() const { return {range_.first}; }
  Iterator end() const { return {range_.end()}; }
  uint32_t size() const { return range_.count; }
  Key operator[](uint32_t position) const { return Key(range_.first + position); }

private:
  Range range_;
};

} // namespace pleat
