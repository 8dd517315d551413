#include <carob/Foundation/SortDescriptor.h>

#include "Collections/Sorting.h"
#include "KeyValueCoding/Keys.h"
#include "Support/ClassTraits.h"
#include "TextOperand.h"

namespace carob {

SortDescriptor::SortDescriptor(std::string_view keyPath, SortOrder order, Comparator comparator)
    : keyPath_(keyPath), order_(order), comparator_(std::move(comparator)) {
    static_cast<void>(splitKeyPath(keyPath));
}

SortDescriptor::SortDescriptor(std::string_view keyPath, SortOrder order, CompareOptions options)
    : SortDescriptor(keyPath, order) {
    options_ = options;
}

SortDescriptor SortDescriptor::reversed() const {
    SortDescriptor other = *this;
    other.order_ = order_ == SortOrder::ascending ? SortOrder::descending : SortOrder::ascending;
    return other;
}

Id SortDescriptor::valueOf(Receiver object) const {
    return keyPath_ == "self" ? Id(object) : valueForKeyPath(object, keyPath_);
}

int SortDescriptor::compareValues(const Id& a, const Id& b) const {
    const Id& first = order_ == SortOrder::ascending ? a : b;
    const Id& second = order_ == SortOrder::ascending ? b : a;
    if (detail::isNilOrNull(first) || detail::isNilOrNull(second))
        return int{detail::isNilOrNull(second)} - int{detail::isNilOrNull(first)};
    return detail::withKeyPathPrefix(keyPath_, [&] {
        if (options_)
            return detail::toTextOperand(first).compare(detail::toTextOperand(second), *options_);
        return comparator_ ? comparator_(first, second) : carob::compare(first, second);
    });
}

std::vector<std::size_t> detail::sortedIndexes(std::span<const Id> objects,
                                               const SortDescriptors& descriptors) {
    std::vector<std::vector<Id>> values(descriptors.size());
    std::vector<SortColumn> columns;
    for (SortDescriptor descriptor : descriptors) {
        std::vector<Id>& column = values[columns.size()];
        column.reserve(objects.size());
        for (const Id& object : objects)
            column.push_back(descriptor.valueOf(object));
        // Fold each string once, instead of in every comparison.
        if (const std::optional<CompareOptions> options = std::exchange(descriptor.options_, {})) {
            for (Id& value : column)
                if (!isNilOrNull(value))
                    value = withKeyPathPrefix(descriptor.keyPath_,
                                              [&] { return toTextOperand(value).folded(*options); });
            if (options->numeric)
                descriptor.options_ = CompareOptions{.numeric = true};
        }
        columns.push_back(
            {.values = column,
             .isBefore = [descriptor](const Id& a,
                                      const Id& b) { return descriptor.compareValues(a, b) < 0; },
             .isDefaultOrder = !descriptor.comparator_ && !descriptor.options_,
             .isDescending = descriptor.order_ == SortOrder::descending,
             .acceptsNil = true});
    }
    return computeStableOrder(objects.size(), columns);
}

Array sortedBy(const AnyArray& elements, const SortDescriptors& descriptors) {
    const Array all = elements;
    return detail::applyPermutation(all, detail::sortedIndexes({all.begin(), all.size()}, descriptors));
}

} // namespace carob
