#pragma once

/// \file
/// A set of indexes.

#include <carob/Foundation/Range.h>
#include <carob/Foundation/detail/Immediate.h>

#include <iosfwd>
#include <iterator>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace carob {

/// An immutable set of indexes, held as ranges and visited in ascending order. Thread-safe.
class CAROB_EXPORT IndexSet : public detail::ImmutableHandle<detail::emptyIndexSetWord> {
public:
    /// Yields each index in ascending order. It is valid while its set exists.
    class Iterator {
    public:
        using iterator_category = std::forward_iterator_tag;
        using value_type = std::size_t;
        using difference_type = std::ptrdiff_t;

        Iterator() = default;
        explicit Iterator(const Range* range) noexcept : range_(range) {}

        std::size_t operator*() const noexcept { return range_->location + step_; }
        Iterator& operator++() noexcept {
            if (++step_ == range_->length)
                *this = Iterator(range_ + 1);
            return *this;
        }
        Iterator operator++(int) noexcept { return std::exchange(*this, ++Iterator(*this)); }
        bool operator==(const Iterator&) const = default;

    private:
        const Range* range_ = nullptr;
        std::size_t step_ = 0;
    };

    using ImmutableHandle::ImmutableHandle;
    IndexSet() noexcept = default;

    /// The indexes and ranges may be unsorted and may overlap. Errors: outOfRange if a range's end overflows.
    IndexSet(std::initializer_list<std::size_t> indexes)
        : IndexSet(fromIndexes({indexes.begin(), indexes.size()})) {}
    explicit IndexSet(Range range) : IndexSet(fromRanges({range})) {}
    template <class R>
    IndexSet(std::from_range_t, R&& indexes)
        : IndexSet(fromIndexes(std::vector<std::size_t>(std::from_range, indexes))) {}
    [[nodiscard]] static IndexSet fromIndexes(std::span<const std::size_t> indexes);
    [[nodiscard]] static IndexSet fromRanges(std::vector<Range> ranges);

    /// Returns the ranges in ascending order. None is empty or adjacent to another.
    [[nodiscard]] std::span<const Range> ranges() const noexcept;

    /// Returns the number of indexes.
    [[nodiscard]] std::size_t size() const noexcept;
    [[nodiscard]] bool empty() const noexcept { return ranges().empty(); }
    [[nodiscard]] Iterator begin() const noexcept { return Iterator(ranges().data()); }
    [[nodiscard]] Iterator end() const noexcept { return Iterator(ranges().data() + ranges().size()); }

    [[nodiscard]] bool contains(std::size_t index) const noexcept;
    [[nodiscard]] std::optional<std::size_t> first() const noexcept;
    [[nodiscard]] std::optional<std::size_t> last() const noexcept;
    [[nodiscard]] std::optional<std::size_t> indexAfter(std::size_t index) const noexcept;
    [[nodiscard]] std::optional<std::size_t> indexBefore(std::size_t index) const noexcept;

    [[nodiscard]] IndexSet unionWith(const IndexSet& other) const;
    [[nodiscard]] IndexSet intersection(const IndexSet& other) const;
    [[nodiscard]] IndexSet subtracting(const IndexSet& other) const;

    /// Returns a description such as `{1, 4-6}`.
    [[nodiscard]] std::string description() const;
    [[nodiscard]] std::size_t hash() const noexcept;
    [[nodiscard]] bool operator==(const IndexSet& other) const noexcept;

    [[nodiscard]] static Class classObject();
    [[nodiscard]] static IndexSet from(const Id& object);
};

CAROB_EXPORT std::ostream& operator<<(std::ostream& stream, const IndexSet& set);

} // namespace carob

template <> struct std::hash<carob::IndexSet> {
    std::size_t operator()(const carob::IndexSet& set) const noexcept { return set.hash(); }
};
