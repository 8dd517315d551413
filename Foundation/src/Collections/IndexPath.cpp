#include "Support/ValueClass.h"

#include <carob/Foundation/IndexPath.h>

#include <algorithm>
#include <format>

namespace carob {

CAROB_VALUE_CLASS(IndexPath, std::vector<std::size_t>);
CAROB_VALUE_FROM(IndexPath);

IndexPath::IndexPath(std::vector<std::size_t> indexes)
    : IndexPath(indexes.empty() ? IndexPath() : from(make<detail::IndexPathObject>(std::move(indexes)))) {}

std::span<const std::size_t> IndexPath::indexes() const noexcept {
    return detail::getPayload<detail::IndexPathObject>(*this);
}

std::size_t IndexPath::operator[](std::size_t position) const {
    if (position >= size())
        detail::throwIndexPastEnd(position, size());
    return indexes()[position];
}

IndexPath IndexPath::appending(std::size_t index) const {
    std::vector<std::size_t> longer(begin(), end());
    longer.push_back(index);
    return IndexPath(std::move(longer));
}

IndexPath IndexPath::removingLast() const {
    if (empty())
        throw Error(ErrorCode::outOfRange, "an empty index path has no last index");
    return IndexPath(std::vector<std::size_t>(begin(), end() - 1));
}

std::string IndexPath::description() const {
    return std::format("{}", indexes());
}

std::size_t IndexPath::hash() const noexcept {
    return detail::hashBytes({reinterpret_cast<const char*>(begin()), indexes().size_bytes()});
}

int IndexPath::compare(const IndexPath& other) const noexcept {
    const auto order = std::lexicographical_compare_three_way(begin(), end(), other.begin(), other.end());
    return order < 0 ? -1 : order > 0;
}

} // namespace carob
