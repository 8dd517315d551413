#include "Upserting.h"

#include "ObjectLoader.h"

#include <carob/Runtime/detail/IvarAccess.h>

#include <format>

namespace carob::detail {
namespace {

/// References must also have the same targets, since equal keys may denote different objects.
bool isSameValue(const Column& column, const void* first, const void* second) {
    std::string firstCell;
    std::string secondCell;
    encodeCell(firstCell, column, first);
    encodeCell(secondCell, column, second);
    if (firstCell != secondCell || !column.isReference())
        return firstCell == secondCell;
    const ReferenceSlots firstSlots(column, first);
    const ReferenceSlots secondSlots(column, second);
    for (std::size_t index = 0; index < firstSlots.count; ++index)
        if (firstSlots.getTarget(index).word() != secondSlots.getTarget(index).word())
            return false;
    return true;
}

} // namespace

Id findObjectByKey(ObjectCache& cache, const Table& table, const std::string& key) {
    if (Id inserted = cache.findInsertedObject(table, key);
        !inserted.isNil() || cache.getObjects(table).isRemoved(Cell(key)))
        return inserted;
    return loadObjectByKey(cache, table, Cell(key));
}

Id upsertObjectGraph(ObjectCache& cache, const Id& root) {
    std::vector<Id> sources;
    std::unordered_map<Word, Id> destinations;
    std::map<std::pair<const Table*, std::string>, Id> destinationsByKey;
    const auto addSource = [&](const Id& source) {
        const Table& table = *cache.getEntity(source).table;
        if (destinations.contains(source.word()) || cache.getInsertions().contains(source) ||
            cache.findRecord(table, source))
            return;
        const std::string key = encodeKey(table, source);
        Id& destination = destinationsByKey[{&table, key}];
        if (destination.isNil())
            destination = findObjectByKey(cache, table, key);
        if (destination.isNil())
            destination = source;
        if (!originalClassOf(destination).isSubclassOf(originalClassOf(source)))
            throw Error(ErrorCode::typeMismatch,
                        std::format("cannot upsert a {}: the {} is a {}", originalClassOf(source).name(),
                                    describeRow(table, Cell(key)), originalClassOf(destination).name()),
                        {.file = cache.getSchema().getDatabase().getPath()});
        destinations.emplace(source.word(), destination);
        sources.push_back(source);
    };
    addSource(root);
    for (std::size_t index = 0; index < sources.size(); ++index) {
        const Id source = sources[index];
        forEachTarget(cache.getEntity(source), *Receiver(source).instance(),
                      [&](const Column&, const Id& target) { addSource(target); });
    }

    for (const Id& source : sources) {
        const Id& destination = destinations.at(source.word());
        for (const EntityField& field : cache.getEntity(source).fields) {
            if (!field.column->isReference() && source.word() == destination.word())
                continue;
            AnyValue value(*field.column->type,
                           IvarReader(*Receiver(source).instance(), *field.member).get());
            if (field.column->isReference()) {
                const ReferenceSlots slots(*field.column, value.get());
                for (std::size_t index = 0; index < slots.count; ++index)
                    if (const auto replacement = destinations.find(slots.getTarget(index).word());
                        replacement != destinations.end())
                        slots.setTarget(index, replacement->second);
            }
            Instance& instance = *Receiver(destination).instance();
            if (!isSameValue(*field.column, IvarReader(instance, *field.member).get(), value.get()))
                assignMember(instance, *field.member, value, [] {});
        }
    }
    Id result = sources.empty() ? root : destinations.at(root.word());
    cache.insert(result);
    for (const Id& source : sources)
        cache.insert(destinations.at(source.word()));
    return result;
}

} // namespace carob::detail
