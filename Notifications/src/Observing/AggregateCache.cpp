#include "AggregateCache.h"

#include "ObservedKey.h"

#include <carob/Foundation/Array.h>
#include <carob/Foundation/String.h>

#include <algorithm>

namespace carob::detail {
namespace {

/// Adds `value` to `aggregate`. Returns false for a value whose order can change with no change of a key.
bool addImmutableOperand(Aggregate& aggregate, const Id& value) {
    if (getCollectionKind(value) != CollectionKind::none ||
        (isInstance(value.word()) && (!isValueClass(originalClassOf(value)) || value.is<MutableString>())))
        return false;
    aggregate.add(value);
    return true;
}

} // namespace

std::unique_ptr<AggregateCache> AggregateCache::createForPath(std::string_view path) {
    KeyPathReader reader(path);
    for (std::size_t index = 0; !reader.atEnd(); ++index) {
        const std::string_view key = reader.next();
        if (!reader.isOperator())
            continue;
        const std::optional<Aggregate::Kind> kind = Aggregate::findKind(key);
        if (!kind || index == 0)
            break;
        return std::unique_ptr<AggregateCache>(new AggregateCache(*kind, reader, index - 1));
    }
    return nullptr;
}

AggregateCache::AggregateCache(Aggregate::Kind kind, const KeyPathReader& atOperator,
                               std::size_t collectionIndex)
    : kind_(kind), collectionPath_(atOperator.before()),
      operandPath_(atOperator.rest() == "self" ? std::string_view() : atOperator.rest()),
      collectionIndex_(collectionIndex) {}

bool AggregateCache::forEachOperand(const Id& collection, FunctionRef<bool(const Id&)> visit) const {
    if (collection.isNil())
        return true;
    const auto elements = valueForKeyPath(collection, "@allValues").as<Array>();
    return std::ranges::all_of(elements, [&](const Id& element) {
        return visit(operandPath_.empty() ? element : valueForKeyPath(element, operandPath_));
    });
}

std::optional<Id> AggregateCache::read(Instance& root) {
    if (!aggregate_) {
        const Id collection = valueForKeyPath(root, collectionPath_);
        Aggregate computed(kind_);
        if (getCollectionKind(collection) == CollectionKind::none ||
            !forEachOperand(collection,
                            [&](const Id& value) { return addImmutableOperand(computed, value); }))
            return std::nullopt;
        aggregate_ = std::move(computed);
    }
    return aggregate_->computeResult();
}

void AggregateCache::applyEdit(const ElementEdit& edit) {
    std::optional<Aggregate> updated = std::exchange(aggregate_, std::nullopt);
    const bool isAppend =
        updated && edit.kind == ChangeKind::insertion && !edit.key && edit.index == updated->valueCount();
    if (updated &&
        forEachOperand(edit.inserted,
                       [&](const Id& value) { return addImmutableOperand(*updated, value); }) &&
        forEachOperand(edit.removed, [&](const Id& value) { return updated->remove(value); }) &&
        (isAppend || !updated->dependsOnOrder()))
        aggregate_ = std::move(updated);
}

void AggregateCache::replaceOperand(const Id& oldValue, const Id& newValue, std::size_t count) {
    std::optional<Aggregate> updated = std::exchange(aggregate_, std::nullopt);
    for (; updated && count != 0; --count)
        if (!addImmutableOperand(*updated, newValue) || !updated->remove(oldValue) ||
            updated->dependsOnOrder())
            return;
    aggregate_ = std::move(updated);
}

} // namespace carob::detail
