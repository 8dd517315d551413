#pragma once

/// \file
/// The data that a decoded value's C++ type has no field for.
///
/// A struct has no identity, so its unknown fields belong to the slot that holds it: a member, a map key or a
/// collection element. An UnknownFields tree has the shape of the value's type, with a null pointer wherever
/// nothing is unknown. Element slots follow insertions, removals and replacements. After any other change to
/// a collection, an element keeps its slot only if it is unchanged and can be identified with certainty.

#include "Fingerprint.h"
#include "Formats/Binary/BinaryView.h"

#include <memory>
#include <optional>
#include <span>
#include <variant>

namespace carob::detail {

struct UnknownFields;
using UnknownFieldsPtr = std::shared_ptr<const UnknownFields>;

/// The slots of a struct.
struct StructSlots {
    BinaryObject stored;                  ///< The dictionary that the struct was decoded from.
    bool hasUnknownFields = false;        ///< Whether `stored` has keys that are not fields of the struct.
    std::vector<UnknownFieldsPtr> fields; ///< One for each field of the struct's type.
};

/// A Foundation record, such as an NSDate, that has keys beyond its layout.
struct ExtendedRecord {
    BinaryObject stored;
    std::optional<Fingerprint>
        fingerprint; ///< The decoded value. Empty for a standard container or a struct.
};

/// The slots of a `std::vector` or a `std::array`.
class SequenceSlots {
public:
    struct Slot {
        Fingerprint fingerprint;
        UnknownFieldsPtr fields;
    };

    explicit SequenceSlots(std::vector<Slot> slots) noexcept : slots_(std::move(slots)) {}

    [[nodiscard]] std::span<const Slot> getSlots() const noexcept { return slots_; }

    /// Whether assign() could not match the elements. No slot has fields until an assignment reverts that.
    [[nodiscard]] bool isAmbiguous() const noexcept { return lastUnambiguousSlots_.has_value(); }

    /// Adds a slot. It has fields only if the insertion reverts a removal or completes a move.
    void insert(std::size_t index, Fingerprint fingerprint);
    void remove(std::size_t index, std::size_t count);
    void replace(std::size_t index, Fingerprint fingerprint) { slots_[index].fingerprint = fingerprint; }

    /// Matches the slots to `elements`, after a change that was not reported element by element.
    void assign(std::span<const Fingerprint> elements);

    /// Like assign(), for a `std::array`: slots keep their indexes unless an element has moved.
    void assignFixed(std::span<const Fingerprint> elements);

private:
    struct RemovedSlot {
        std::size_t index;
        UnknownFieldsPtr fields;
    };

    void recordRemoval(std::size_t index);
    UnknownFieldsPtr takeRemovedFields(std::size_t index, Fingerprint fingerprint,
                                       FunctionRef<bool()> isUnique);

    std::vector<Slot> slots_;

    /// By value, oldest first. The first entry of each list has fields.
    std::unordered_map<Fingerprint, std::vector<RemovedSlot>> removedSlots_;
    std::optional<std::vector<Slot>> lastUnambiguousSlots_;
};

/// The slots of a set or a map, by the fingerprint of each key. A set's element is both key and value.
class KeyedSlots {
public:
    struct Slot {
        UnknownFieldsPtr keyFields;
        UnknownFieldsPtr valueFields;
        std::optional<Fingerprint> removedValue = {}; ///< While set, the fields apply only to this value.
    };

    /// Adds a decoded entry.
    void add(Fingerprint key, Slot slot);

    /// Records an insertion or a replacement.
    void set(Fingerprint key, Fingerprint value);
    void remove(Fingerprint key, Fingerprint value);

    /// Returns null if the key has no slot, or if its slot belongs to a different value that was removed.
    [[nodiscard]] const Slot* find(Fingerprint key, FunctionRef<Fingerprint()> hashValue) const;

    /// Whether a key that has unknown fields may have been edited into another of the current `keys`, or was
    /// merged with an equal key during decoding.
    [[nodiscard]] bool isAmbiguous(std::span<const Fingerprint> keys) const;

private:
    std::unordered_map<Fingerprint, Slot> slots_;
    bool hasMergedKeys_ = false;
};

/// One node of the tree. An optional and a represented type share the node of the type that they wrap.
struct UnknownFields {
    std::variant<StructSlots, ExtendedRecord, SequenceSlots, KeyedSlots> content;
};

} // namespace carob::detail
