#pragma once

/// \file
/// Iteration over a range that exists only as a copy.

#include <iterator>
#include <utility>

namespace carob::detail {

/// A single-pass iterator that owns the range that it traverses. Its end is `std::default_sentinel`.
template <class Range> class SnapshotIterator {
    using Position = decltype(std::declval<const Range&>().begin());

public:
    using value_type = std::iter_value_t<Position>;
    using difference_type = std::ptrdiff_t;

    explicit SnapshotIterator(Range range) : state_(new State(std::move(range))) {}
    SnapshotIterator(SnapshotIterator&& other) noexcept : state_(std::exchange(other.state_, nullptr)) {}
    SnapshotIterator& operator=(SnapshotIterator&& other) noexcept {
        std::swap(state_, other.state_);
        return *this;
    }
    ~SnapshotIterator() { delete state_; }

    std::iter_reference_t<Position> operator*() const { return *state_->position; }
    SnapshotIterator& operator++() {
        ++state_->position;
        return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t) const { return state_->position == state_->range.end(); }

private:
    // It is allocated because moving a range can invalidate its iterators.
    struct State {
        explicit State(Range&& snapshot) : range(std::move(snapshot)), position(range.begin()) {}

        const Range range;
        Position position;
    };

    State* state_;
};

} // namespace carob::detail
