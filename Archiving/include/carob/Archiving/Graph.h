#pragma once

/// \file
/// A decoded value, together with the state that shares its lifetime.

#include <carob/Runtime/Id.h>
#include <carob/Runtime/TypeOf.h>

#include <vector>

namespace carob {

class KeyedArchiver;

namespace detail {

class ValueArchiver;

/// On destruction, breaks those strong cycles of a decoded graph that nothing else retains.
class CAROB_EXPORT CycleOwner {
public:
    CycleOwner() noexcept = default;
    CycleOwner(CycleOwner&& other) noexcept = default;
    CycleOwner& operator=(CycleOwner other) noexcept {
        anchors_.swap(other.anchors_);
        return *this;
    }
    ~CycleOwner();

    /// Takes over the cycles that `value` reaches and that were still retained when their owner was
    /// destroyed.
    void adoptOrphanedCycles(const Type& type, const void* value) noexcept;

    /// Adds an object at which a cycle closes. Clearing its references breaks the cycle.
    void addAnchor(Id object) { anchors_.push_back(std::move(object)); }
    [[nodiscard]] bool isEmpty() const noexcept { return anchors_.empty(); }

private:
    std::vector<Id> anchors_;
};

/// The state of a Graph other than its root.
struct GraphState {
    CycleOwner cycles;
    Id preservedRecord; ///< The unknown fields and top-level keys that no object owns, or nil.
};

} // namespace detail

/// A decoded value and the owner of its strong cycles.
///
/// The destructor frees each cycle that nothing else retains. A cycle that is still retained stays intact,
/// and passes to the next Graph that is destroyed while its root reaches the cycle.
///
/// A Graph also preserves the archive's other top-level keys, and the unknown fields of structs that no
/// object owns, as in a `Graph<std::vector<MyStruct>>`. To write them back, archive the Graph itself.
/// Threads: like a standard container. The destructor reads the objects that the root reaches.
template <class T> class Graph {
public:
    /// \cond
    Graph(T root, detail::GraphState state) : state_(std::move(state)), root_(std::move(root)) {}
    /// \endcond

    Graph(Graph&&) = default;
    Graph& operator=(Graph&& other) noexcept {
        Graph previous(std::move(other));
        std::swap(state_, previous.state_);
        std::swap(root_, previous.root_);
        return *this;
    }
    ~Graph() { state_.cycles.adoptOrphanedCycles(typeOf<T>(), &root_); }

    [[nodiscard]] const T& root() const noexcept { return root_; }
    [[nodiscard]] T& root() noexcept { return root_; }
    const T& operator*() const noexcept { return root_; }

    /// Accesses the members of the root object, or of the root value.
    auto operator->() const {
        if constexpr (detail::isRef<T>)
            return root_.operator->();
        else
            return &root_;
    }

    [[nodiscard]] bool hasCycles() const noexcept { return !state_.cycles.isEmpty(); }

private:
    friend class KeyedArchiver;

    detail::GraphState state_; // Declared first, so that `root_` is released before cycles are examined.
    T root_;
};

} // namespace carob
