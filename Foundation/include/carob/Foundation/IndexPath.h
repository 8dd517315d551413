#pragma once

/// \file
/// A path through nested arrays.

#include <carob/Foundation/detail/Immediate.h>

#include <compare>
#include <iosfwd>
#include <span>
#include <string>
#include <vector>

namespace carob {

/// The path to a node in nested arrays, as a range of indexes. Paths compare in depth-first order.
/// Thread-safe.
class CAROB_EXPORT IndexPath : public detail::ImmutableHandle<detail::emptyIndexPathWord> {
public:
    using ImmutableHandle::ImmutableHandle;
    IndexPath() noexcept = default;
    IndexPath(std::initializer_list<std::size_t> indexes) : IndexPath(std::vector(indexes)) {}
    explicit IndexPath(std::vector<std::size_t> indexes);

    /// Copies any range of `indexes`. `std::ranges::to` calls this.
    template <class R>
    IndexPath(std::from_range_t, R&& indexes)
        : IndexPath(std::vector<std::size_t>(std::from_range, indexes)) {}

    [[nodiscard]] std::span<const std::size_t> indexes() const noexcept;
    [[nodiscard]] std::size_t size() const noexcept { return indexes().size(); }
    [[nodiscard]] bool empty() const noexcept { return size() == 0; }
    [[nodiscard]] const std::size_t* begin() const noexcept { return indexes().data(); }
    [[nodiscard]] const std::size_t* end() const noexcept { return begin() + size(); }

    /// Returns the index at `position`. Errors: outOfRange.
    [[nodiscard]] std::size_t operator[](std::size_t position) const;
    [[nodiscard]] IndexPath appending(std::size_t index) const;

    /// Returns the path without its last index. Errors: outOfRange if the path is empty.
    [[nodiscard]] IndexPath removingLast() const;

    /// Returns a description such as `[1, 4, 2]`.
    [[nodiscard]] std::string description() const;
    [[nodiscard]] std::size_t hash() const noexcept;
    friend bool operator==(const IndexPath& a, const IndexPath& b) noexcept { return a.compare(b) == 0; }
    friend std::strong_ordering operator<=>(const IndexPath& a, const IndexPath& b) noexcept {
        return a.compare(b) <=> 0;
    }

    [[nodiscard]] static Class classObject();
    [[nodiscard]] static IndexPath from(const Id& object);

private:
    [[nodiscard]] int compare(const IndexPath& other) const noexcept;
};

CAROB_EXPORT std::ostream& operator<<(std::ostream& stream, const IndexPath& path);

} // namespace carob

template <> struct std::hash<carob::IndexPath> {
    std::size_t operator()(const carob::IndexPath& path) const noexcept { return path.hash(); }
};
