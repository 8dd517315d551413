#pragma once

#include "CycleResolver.h"
#include "IterativeDecoder.h"
#include "ValueDecoder.h"

namespace carob::detail {

/// Turns the records of a StoredArchive into objects.
///
/// Each record is opened, which instantiates its object, and then filled, which decodes its fields. An object
/// is filled after the objects that it refers to, so a coder receives complete values and a set hashes final
/// ones. The decoder recurses near the root, and hands deeper records to an IterativeDecoder.
class Decoder {
public:
    Decoder(const Data& file, const UnarchiveOptions& options);

    [[nodiscard]] StoredArchive& getArchive() noexcept { return archive_; }
    [[nodiscard]] UnknownFieldTracker& getUnknownFieldTracker() noexcept { return unknownFields_; }

    /// Calls `decode`, which reads top-level keys, and then completes the object graph. `cycles` receives the
    /// anchors of strong cycles; if it is null, a strong cycle is an error.
    void decodeTopLevel(CycleOwner* cycles, FunctionRef<void()> decode);

    /// Decodes a value whose type a caller or a coder has requested, and returns the unknown fields inside
    /// it. After an error the decoder is usable again.
    std::optional<UnknownFields> readRequested(const Type& type, void* value, const BinaryObject& field);

    /// Decodes the bound fields of `record` into `object`, and adds their unknown fields to `values`.
    void readProperties(Instance& object, const StoredRecord& record, const FieldBinding& binding,
                        std::vector<PreservedValue>& values);

    /// Returns the object for the record `index`, which a member of class `declared` refers to. The result is
    /// valid until the next call.
    const Id& decodeObject(ObjectIndex index, Class declared);

    /// Like decodeObject(), but it may return an object that is filled later.
    Id decodeWeakReference(ObjectIndex index, Class declared);

    /// Returns the object for a field that is either a reference or an inline value.
    Id decodeField(const BinaryObject& field, Class declared = {});

    // The steps of decoding one record, which IterativeDecoder also runs.

    [[nodiscard]] bool needsDecoding(ObjectIndex index) noexcept {
        const DecodedObjectTable::Entry* entry = objects_.find(index);
        return !entry || entry->state == DecodingState::deferred;
    }
    DecodingTarget resolveTarget(const StoredRecord& record, Class declared);
    void openObject(ObjectIndex index, const StoredRecord& record, const DecodingTarget& target,
                    DecodingState state);
    void fillObject(ObjectIndex index, Class declared, const StoredRecord& record,
                    const DecodingTarget& target);

private:
    static constexpr std::size_t maxRecursiveDepth = 16;

    /// Bounds the recursion through keys whose types IterativeDecoder cannot predict.
    static constexpr std::size_t maxDepth = 100;

    const Id& buildObject(ObjectIndex index, Class declared);
    void fillModel(ObjectIndex index, const StoredRecord& record, const DecodingTarget& target);
    void fillFoundationValue(ObjectIndex index, Class declared, const StoredRecord& record,
                             const FoundationClass& foundation);
    void fillCollection(ObjectIndex index, const StoredRecord& record, Class cls);
    std::optional<UnknownFields> collectUnknownFields(const Type& type, const void* value,
                                                      const BinaryObject& field);
    void collectProperties(Instance& object, const StoredRecord& record, const FieldBinding& binding,
                           std::vector<PreservedValue>& values);
    void completeGraph();
    void discardObjectsFrom(std::size_t firstEntry) noexcept;
    void reset() noexcept;

    StoredArchive archive_;
    ClassResolver classes_;
    DecodedObjectTable objects_{archive_.size()};
    FieldBindings bindings_;
    CycleResolver cycles_{archive_, objects_};
    UnknownFieldTracker unknownFields_{archive_};
    ValueDecoder values_{*this, archive_, unknownFields_};
    IterativeDecoder iterativeDecoder_{*this, archive_, classes_, bindings_};
    Id lastImmediate_; ///< The most recent value that has no identity, and so needs no entry in `objects_`.
    PendingMembers pendingMembers_;
    std::size_t depth_ = 0;
    std::vector<std::pair<ObjectIndex, Class>> deferredRecords_;
    std::vector<Id> objectsToAwake_;
};

} // namespace carob::detail
