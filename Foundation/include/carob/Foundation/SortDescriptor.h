#pragma once

/// \file
/// Sorting objects by key paths.

#include <carob/Foundation/Array.h>
#include <carob/Foundation/String.h>

#include <functional>

namespace carob {

class SortDescriptor;

/// Descriptors in order of priority: each one orders the objects that the earlier ones consider equal.
using SortDescriptors = std::vector<SortDescriptor>;

namespace detail {

/// Returns the indexes of `objects` in sorted order.
CAROB_EXPORT [[nodiscard]] std::vector<std::size_t> sortedIndexes(std::span<const Id> objects,
                                                                  const SortDescriptors& descriptors);

} // namespace detail

/// Whether the least or the greatest comes first.
enum class SortOrder : bool { ascending, descending };

/// Orders objects by the value of a key path. Nil and Null come before every other value.
class CAROB_EXPORT SortDescriptor {
public:
    /// Returns a negative, zero or positive value. It is never called with nil or Null.
    using Comparator = std::function<int(const Id& a, const Id& b)>;

    /// Orders the values with `comparator`, or with `compare:` if it is empty. The path `self` selects the
    /// objects themselves. Errors: syntax if `keyPath` is malformed.
    SortDescriptor(std::string_view keyPath, SortOrder order = SortOrder::ascending,
                   Comparator comparator = {});

    /// Orders string values with `options`.
    SortDescriptor(std::string_view keyPath, SortOrder order, CompareOptions options);

    [[nodiscard]] const std::string& keyPath() const noexcept { return keyPath_; }
    [[nodiscard]] SortOrder order() const noexcept { return order_; }
    [[nodiscard]] SortDescriptor reversed() const;

    /// True if it has neither a comparator nor options for strings.
    [[nodiscard]] bool usesDefaultOrder() const noexcept { return !comparator_ && !options_; }

    /// Returns a negative value if `a` sorts before `b`, zero if they are equal, and otherwise a positive
    /// value. Errors: those of valueForKeyPath() and carob::compare().
    [[nodiscard]] int compare(Receiver a, Receiver b) const { return compareValues(valueOf(a), valueOf(b)); }

    /// valueOf() reads the key path of `object`, and compareValues() orders two of its results.
    [[nodiscard]] Id valueOf(Receiver object) const;
    [[nodiscard]] int compareValues(const Id& a, const Id& b) const;

private:
    friend std::vector<std::size_t> detail::sortedIndexes(std::span<const Id>, const SortDescriptors&);

    std::string keyPath_;
    SortOrder order_;
    Comparator comparator_;
    std::optional<CompareOptions> options_;
};

/// Returns `elements` in sorted order: `sortedBy(people, {{"age"}, {"name"}})`. The sort is stable, and reads
/// each key of each object once.
CAROB_EXPORT [[nodiscard]] Array sortedBy(const AnyArray& elements, const SortDescriptors& descriptors);

/// Sorts a vector whose elements convert to Id.
template <class H>
[[nodiscard]] std::vector<H> sortedBy(const std::vector<H>& elements, const SortDescriptors& descriptors) {
    std::vector<H> sorted;
    sorted.reserve(elements.size());
    for (const std::size_t index :
         detail::sortedIndexes(std::vector<Id>(elements.begin(), elements.end()), descriptors))
        sorted.push_back(elements[index]);
    return sorted;
}

} // namespace carob
