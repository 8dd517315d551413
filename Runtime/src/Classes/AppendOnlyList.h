#pragma once

#include <atomic>
#include <utility>

namespace carob::detail {

/// A list that is read with no lock and written under the caller's lock. A link is written once, with release
/// order, after its node is complete. Nothing is ever freed.
template <class T> class AppendOnlyList {
public:
    void append(T value) {
        auto* node = new Node{std::move(value)};
        end_->store(node, std::memory_order_release);
        end_ = &node->next;
    }

    /// Returns the first element that `matches` accepts, or null.
    template <class Matches> const T* find(Matches matches) const {
        for (const Node* node = first_.load(std::memory_order_acquire); node;
             node = node->next.load(std::memory_order_acquire))
            if (matches(node->value))
                return &node->value;
        return nullptr;
    }

    template <class Visit> void forEach(Visit visit) const {
        find([&](const T& value) {
            visit(value);
            return false;
        });
    }

private:
    struct Node {
        T value;
        std::atomic<const Node*> next{nullptr};
    };

    std::atomic<const Node*> first_{nullptr};
    std::atomic<const Node*>* end_ = &first_;
};

} // namespace carob::detail
