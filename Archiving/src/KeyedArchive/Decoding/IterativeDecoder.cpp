#include "IterativeDecoder.h"

#include "Decoder.h"
#include "KeyedArchive/Format/StructFields.h"

#include <algorithm>
#include <format>

namespace carob::detail {

std::uint32_t IterativeDecoder::internContext(const Context& context) {
    // The program's classes bound the number of contexts, whatever the file contains.
    const auto index = static_cast<std::uint32_t>(std::ranges::find(contexts_, context) - contexts_.begin());
    if (index == contexts_.size())
        contexts_.push_back(context);
    return index;
}

// The stack holds the open records, each followed by its references that have not been decoded yet.
void IterativeDecoder::decode(ObjectIndex rootIndex, Class declared) {
    TrivialVector<Frame> frames;
    const auto pushReference = [&](const Reference& reference) {
        frames.push({reference.index, internContext({reference.declared})});
    };
    pushReference({rootIndex, declared});
    while (const std::size_t count = frames.size()) {
        try {
            const ObjectIndex index = frames.back().index;
            const Context context = contexts_[frames.back().contextIndex];
            const BinaryObject value = archive_.getEntry(index);
            if (context.target) {
                decoder_.fillObject(index, context.declared, archive_.getContainerRecord(value),
                                    *context.target);
            } else if (value.isContainer() && decoder_.needsDecoding(index)) {
                const StoredRecord record = archive_.getContainerRecord(value);
                const DecodingTarget target = decoder_.resolveTarget(record, context.declared);
                frames.back().contextIndex = internContext({context.declared, target});
                decoder_.openObject(index, record, target, DecodingState::open);
                visitReferences(record, target, pushReference);
                std::ranges::reverse(frames.from(count));
                continue;
            }
            frames.pop();
        } catch (Error& error) {
            prependKeyPath(error, frames.from(0).first(count));
            throw;
        }
    }
}

// Frames do not store their keys, so each parent record is searched again for its child.
void IterativeDecoder::prependKeyPath(Error& error, std::span<const Frame> frames) {
    constexpr std::size_t maxPathLength = 32;
    const auto isOpen = [&](const Frame& frame) { return contexts_[frame.contextIndex].target.has_value(); };
    auto remaining = static_cast<std::size_t>(std::count_if(frames.begin(), frames.end() - 1, isOpen));
    auto child = frames.rbegin();
    for (std::size_t length = 0; remaining != 0 && length < maxPathLength; --remaining, ++length) {
        const auto parent = std::find_if(child + 1, frames.rend(), isOpen);
        std::optional<Reference> found;
        try {
            const DecodingTarget target = contexts_[parent->contextIndex].target.value_or(DecodingTarget());
            visitReferences(archive_.getContainerRecord(archive_.getEntry(parent->index)), target,
                            [&](const Reference& reference) {
                                if (!found && reference.index == child->index)
                                    found = reference;
                            });
        } catch (const Error&) {
            break; // The expansion limit is exceeded.
        }
        if (found && found->elementIndex != noPosition)
            error.prependIndex(found->elementIndex);
        if (found && !found->key.empty())
            error.prependKey(found->key);
        child = parent;
    }
    if (remaining != 0)
        error.prependKey(std::format("({} more)", remaining));
}

void IterativeDecoder::visitReferences(const StoredRecord& record, const DecodingTarget& target,
                                       ReferenceCallback visit) {
    if (!record.cls || target.isCollection()) {
        std::size_t elementIndex = 0;
        const StoredMembers members = archive_.getMembers(record.fields);
        const auto visitElement = [&](ObjectIndex index) { visit({index, {}, {}, elementIndex}); };
        for (; elementIndex < members.count; ++elementIndex) {
            if (members.kind == RecordKind::dictionary)
                archive_.forEachReference(archive_.getKeyAt(members, elementIndex), visitElement);
            archive_.forEachReference(archive_.getObjectAt(members, elementIndex), visitElement);
        }
        return;
    }

    const std::span<const std::string_view> keys = record.shape->keys;
    const FieldBinding* binding = target.plan ? &bindings_.get(*record.shape, *target.plan) : nullptr;
    if (binding) {
        for (const auto& [position, field] : binding->fields)
            visitTypedReferences(*field->member->type, archive_.getField(record, position),
                                 {.key = keys[position]}, visit, false);
        if (!target.hasInit && target.plan->versions.empty())
            return;
    }
    std::vector<bool> isVisited(keys.size());
    isVisited[record.shape->classPosition] = true;
    if (binding)
        for (const auto& [position, field] : binding->fields)
            isVisited[position] = true;
    for (std::size_t position = 0; position < keys.size(); ++position) {
        if (isVisited[position])
            continue;
        const BinaryObject field = archive_.getField(record, position);
        if (!target.plan) {
            archive_.forEachReference(field, [&](ObjectIndex index) { visit({index, {}, keys[position]}); });
            continue;
        }
        // Only initWithCoder or migrate knows the type of this key. It is probably the type of a member.
        for (const Member& ivar : target.plan->cls.ivars())
            visitTypedReferences(*ivar.type, field, {.key = keys[position]}, visit, true);
    }
}

void IterativeDecoder::visitTypedReferences(const Type& type, const BinaryObject& field, Reference reference,
                                            ReferenceCallback visit, bool isSpeculative, std::size_t depth) {
    switch (type.kind) {
    case TypeKind::object: {
        reference.declared = type.object->declaredClass();
        if (field.kind != BinaryKind::uid)
            return;
        reference.index = archive_.getObjectIndex(field);
        const BinaryObject stored = archive_.resolve(field);
        const StoredClass* cls = archive_.findClassOf(stored);
        if (cls ? classes_.canResolve(*cls, reference.declared, isSpeculative)
                : stored.isContainer() && !isSpeculative)
            visit(reference);
        return;
    }
    case TypeKind::optional:
    case TypeKind::represented:
        return visitTypedReferences(*type.element, field, reference, visit, isSpeculative, depth);
    case TypeKind::sequence:
    case TypeKind::set:
    case TypeKind::map:
    case TypeKind::record: break;
    default: return;
    }

    const StoredMembers members = archive_.getMembers(archive_.resolve(field));
    const bool hasKeys = members.kind == RecordKind::dictionary;
    if (hasKeys != isStoredAsDictionary(type) || depth >= maxTypeNesting)
        return;
    const auto visitChild = [&](const Type& childType, const BinaryObject& child) {
        visitTypedReferences(childType, child, reference, visit, isSpeculative, depth + 1);
    };
    const bool needsMatching = type.kind == TypeKind::record && (!hasKeys || !isSpeculative);
    const auto matches =
        needsMatching ? matchStoredFields(archive_, type, members) : std::vector<const RecordField*>();
    for (std::size_t i = 0; i < members.count; ++i) {
        reference.elementIndex = i;
        const BinaryObject member = archive_.getObjectAt(members, i);
        if (type.kind == TypeKind::map)
            visitChild(*type.key, archive_.getKeyAt(members, i));
        if (type.kind != TypeKind::record) {
            visitChild(*type.element, member);
        } else if (needsMatching) {
            if (matches[i])
                visitChild(*matches[i]->type, member);
        } else if (const BinaryObject key = archive_.resolve(archive_.getKeyAt(members, i)); key.isString()) {
            if (const RecordField* structField = findField(type, archive_.getText(key), i))
                visitChild(*structField->type, member);
        }
    }
}

} // namespace carob::detail
