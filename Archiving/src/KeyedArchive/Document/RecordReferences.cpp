#include "RecordReferences.h"

#include <carob/Foundation/Number.h>
#include <carob/Foundation/Set.h>

#include <format>

namespace carob::detail {
namespace {

void checkInlineDepth(std::size_t depth, std::size_t maxDepth) {
    if (depth == maxDepth)
        throw Error(ErrorCode::limitExceeded,
                    std::format("inline containers nest more than {} deep in one record", maxDepth));
}

void checkKeyIsNotReference(const Id& key) {
    if (const auto index = getUidIndex(key))
        throw Error(ErrorCode::syntax, std::format("a record has a key that refers to object {}", *index));
}

Array getInlineElements(const Id& value, CollectionKind kind) {
    return kind == CollectionKind::set ? value.as<Set>().toArray() : value.as<Array>();
}

void visitReferencesAtDepth(const Id& value, FunctionRef<void(ObjectIndex)> visit,
                            const ReferenceScanOptions& options, std::size_t depth) {
    const CollectionKind kind = getCollectionKind(value);
    if (const auto index = kind == CollectionKind::none      ? getUidIndex(value)
                           : options.includesUidDictionaries ? getUidDictionaryIndex(value)
                                                             : std::nullopt)
        return visit(*index);
    if (kind == CollectionKind::none)
        return;
    checkInlineDepth(depth, options.maxDepth);
    if (kind == CollectionKind::dictionary)
        for (const auto& [key, member] : value.as<Dictionary>()) {
            checkKeyIsNotReference(key);
            visitReferencesAtDepth(member, visit, options, depth + 1);
        }
    else
        for (const Id& member : getInlineElements(value, kind))
            visitReferencesAtDepth(member, visit, options, depth + 1);
}

Id renumberReferencesAtDepth(const Id& value, ObjectIndexMap getNewIndex, std::size_t depth) {
    if (const auto index = value.is<Uid>() ? getUidIndex(value) : getUidDictionaryIndex(value))
        return make<Uid>(getNewIndex(*index));
    const CollectionKind kind = getCollectionKind(value);
    if (kind == CollectionKind::none)
        return value;
    checkInlineDepth(depth, maxInlineDepth);
    CollectionBuilder copy(kind, getStorage(value.word()).size);
    if (kind == CollectionKind::dictionary)
        for (const auto& [key, member] : value.as<Dictionary>()) {
            checkKeyIsNotReference(key);
            copy.add(key, renumberReferencesAtDepth(member, getNewIndex, depth + 1));
        }
    else
        for (const Id& member : getInlineElements(value, kind))
            copy.add(renumberReferencesAtDepth(member, getNewIndex, depth + 1));
    return copy.finish();
}

} // namespace

std::optional<ObjectIndex> getUidDictionaryIndex(const Id& value) {
    const Id index = value.is<Dictionary>() && value.as<Dictionary>().size() == 1
                         ? value.as<Dictionary>()["CF$UID"]
                         : Id();
    return index.is<Number>() ? std::optional(index.as<ObjectIndex>()) : std::nullopt;
}

void forEachUid(const Id& value, FunctionRef<void(ObjectIndex)> visit, const ReferenceScanOptions& options) {
    visitReferencesAtDepth(value, visit, options, 0);
}

Id renumberReferences(const Id& value, ObjectIndexMap getNewIndex) {
    return renumberReferencesAtDepth(value, getNewIndex, 0);
}

} // namespace carob::detail
