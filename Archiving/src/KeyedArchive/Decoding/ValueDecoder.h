#pragma once

#include "FieldBindings.h"
#include "UnknownFieldTracker.h"

namespace carob::detail {

class Decoder;

/// Decodes stored fields into C++ values, guided by their Type: numbers, strings, optionals, standard
/// containers, structs and times. It passes references to objects back to the Decoder.
class ValueDecoder {
public:
    ValueDecoder(Decoder& decoder, StoredArchive& archive, UnknownFieldTracker& unknownFields) noexcept
        : archive_(archive), decoder_(decoder), unknownFields_(unknownFields) {}

    /// Decodes `field` into the existing `value`.
    void read(const Type& type, void* value, const BinaryObject& field);

    /// Decodes the bound fields of `record` into the ivars of `object`.
    void readFields(Instance& object, const StoredRecord& record, const FieldBinding& binding);

    /// Adds the key or the index of element `index` of `members` to the key path of `error`.
    void prependMemberKey(Error& error, const StoredMembers& members, std::size_t index);

    /// The nesting of containers and structs. Whoever catches an error from read() restores it.
    [[nodiscard]] std::size_t getDepth() const noexcept { return depth_; }
    void setDepth(std::size_t depth) noexcept { depth_ = depth; }

private:
    /// An `NS.keys` array that names exactly the stored fields of `type`, in their order.
    struct OrderedKeys {
        const Type* type = nullptr;
        std::size_t reference = 0;
        std::size_t count = 0;
        const char* content = nullptr;
    };

    void readInline(const Type& type, void* value, const BinaryObject& field);
    void readElement(const Type& type, void* value, const char* references, std::size_t position);
    void readElementSlowPath(const Type& type, void* value, std::size_t reference);
    bool tryReadNumber(const Type& type, void* value, const char* start);
    bool tryReadSequence(const Type& type, void* value, const char* start);
    bool tryReadRecord(const Type& type, void* value, const char* start);
    bool tryReadCollection(const Type& type, void* value, const BinaryObject& stored);
    bool hasOrderedKeys(const Type& type, std::size_t keysReference, std::size_t count);
    bool matchOrderedKeys(const Type& type, std::size_t keysReference, OrderedKeys& cached);
    void readOrderedFields(const Type& type, void* value, const char* references);
    bool readCollection(const Type& type, void* value, const BinaryObject& stored);
    void enterContainer();
    [[noreturn]] static void throwElementCountMismatch(const Type& type, std::size_t count);
    void readMember(const Type& type, void* value, const StoredMembers& members, std::size_t index);
    void readComposite(const Type& type, void* value, const BinaryObject& field, const BinaryObject& stored);
    void readByConversion(const Type& type, void* value, const BinaryObject& field,
                          const BinaryObject& stored);
    void readObject(const Type& type, void* value, const BinaryObject& field);
    void readSequence(const Type& type, void* value, const char* references, std::size_t count);
    void readNumberedSequence(const Type& type, void* value, const StoredMembers& members);
    void fillSequence(const Type& type, const Type& elementType, void* value, std::size_t count, auto readAt);
    void readKeyed(const Type& type, void* value, const StoredMembers& members);
    void readStruct(const Type& type, void* value, const StoredMembers& members);
    [[gnu::noinline]] void readRecordSlowPath(const Type& type, void* value, const StoredMembers& members);
    bool readTime(const Type& type, void* value, const BinaryObject& stored);
    bool isEmptyOptional(const Type& element, const BinaryObject& stored);

    StoredArchive& archive_;
    Decoder& decoder_;
    UnknownFieldTracker& unknownFields_;
    std::size_t depth_ = 0;
    const char* lastNilRecord_ = nullptr; ///< The content of a record that is an empty optional of any type.
    LazyCache<OrderedKeys, 64> orderedKeys_;
};

} // namespace carob::detail
