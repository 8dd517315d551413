#pragma once

#include <carob/Foundation/detail/Aggregate.h>
#include <carob/Notifications/Change.h>

#include <memory>

namespace carob::detail {

/// The value of a path `collection.@operator.operand`, where the operator is `@sum`, `@avg`, `@min` or
/// `@max`. It is updated from the elements that change. An update that cannot give the same result as
/// valueForKeyPath(), or that throws, invalidates the cache, and the next read recomputes it.
class AggregateCache {
public:
    /// Returns null unless the first operator in `path` is one of the four, and follows a key.
    static std::unique_ptr<AggregateCache> createForPath(std::string_view path);

    /// The index, among the path's keys, of the key whose value is the collection.
    [[nodiscard]] std::size_t collectionIndex() const noexcept { return collectionIndex_; }

    /// Whether the operand of an element is the value of the path's last key.
    [[nodiscard]] bool isLastKeyOperand() const noexcept {
        return !operandPath_.empty() && !operandPath_.contains('@');
    }

    /// Returns the path's value, or nothing if the collection is nil or its operands cannot be cached.
    [[nodiscard]] std::optional<Id> read(Instance& root);

    void invalidate() noexcept { aggregate_.reset(); }

    /// Applies an edit of the collection. `edit.isBoxed` must be true.
    void applyEdit(const ElementEdit& edit);

    /// Applies a change of an operand that `count` elements share.
    void replaceOperand(const Id& oldValue, const Id& newValue, std::size_t count);

private:
    AggregateCache(Aggregate::Kind kind, const KeyPathReader& atOperator, std::size_t collectionIndex);

    /// Calls `visit` with each element's operand. Returns false as soon as `visit` does.
    bool forEachOperand(const Id& collection, FunctionRef<bool(const Id&)> visit) const;

    const Aggregate::Kind kind_;
    const std::string collectionPath_;
    const std::string operandPath_;
    const std::size_t collectionIndex_;
    std::optional<Aggregate> aggregate_;
};

} // namespace carob::detail
