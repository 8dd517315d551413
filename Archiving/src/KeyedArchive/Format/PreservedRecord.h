#pragma once

#include "UnknownFields.h"

#include <carob/Archiving/ArchiveDocument.h>
#include <carob/Archiving/ArchivedObject.h>
#include <carob/Runtime/Weak.h>
#include <carob/Runtime/detail/Mutex.h>

namespace carob::detail {

/// The bytes of an archive that contains data which the program did not decode.
///
/// That data stays in the bytes and is copied from there during archiving, so it instantiates no class and
/// retains no object. A reference from it to a decoded record resolves to the live object or, once that
/// object is deallocated, to the stored record.
class PreservedArchive {
public:
    PreservedArchive(Data file, const Limits& fileLimits) : bytes(std::move(file)), limits(fileLimits) {}

    void addDecodedObject(ObjectIndex index, const Id& object);

    /// Returns the object that record `index` was decoded as, which may have expired, or nil.
    [[nodiscard]] Weak<Id> findDecodedObject(ObjectIndex index) const;

    const Data bytes;
    const Limits limits;

private:
    mutable Mutex mutex_; // One thread may decode a top-level key while another archives an earlier one.
    std::unordered_map<ObjectIndex, Weak<Id>> objects_ CAROB_GUARDED_BY(mutex_);
};

/// Relates the objects of one deep copy to the decoded objects that they descend from.
struct DeepCopyMap {
    std::unordered_map<Word, Weak<Id>> copies; ///< By the address of the decoded object.
    OriginalAddresses originals;
};

/// The unknown fields inside the value of one decoded key.
struct PreservedValue {
    std::string key; ///< The stored key that the value is written under.
    const Type* type;
    const Member* ivar; ///< The member that holds the value, or null if that is not known.
    UnknownFields fields;

    /// A vector's buffer when `fields` last matched it. Another address reveals an assignment.
    const void* buffer = nullptr;
};

/// The parts of an archive that lie outside its root value.
struct PreservedTopLevel {
    std::string rootKey;
    std::string archiverName;
    std::vector<std::size_t> keyPositions; ///< The other keys, as positions in `$top`.
};

/// Everything that decoding one object, or the root of a Graph, left unread.
struct PreservedData {
    std::shared_ptr<const PreservedArchive> source;
    std::shared_ptr<const DeepCopyMap> copyMap = {};       ///< Null unless the object is part of a deep copy.
    std::shared_ptr<const ArchivedClass> storedClass = {}; ///< Set if another class substitutes for it.
    BinaryObject record = {};                              ///< Points into the bytes of `source`.
    std::vector<std::size_t> keyPositions = {};            ///< The unknown keys, as positions in `record`.
    std::vector<PreservedValue> values = {};
    std::optional<PreservedTopLevel> topLevel = {};

    [[nodiscard]] Fingerprinter getFingerprinter() const noexcept {
        return Fingerprinter(copyMap ? &copyMap->originals : nullptr);
    }
};

/// Attaches PreservedData to an object. The data follows edits of the object's collections, and `copy` and
/// deepCopy() duplicate it. Threads: like the object that it is attached to.
class PreservedRecord final : public Object {
    CAROB_LIBRARY_CLASS(PreservedRecord, Object)
public:
    explicit PreservedRecord(PreservedData preserved) : data(std::move(preserved)) {}

    /// Returns nil if `object` has no preserved data.
    [[nodiscard]] static Ref<PreservedRecord> find(const Instance& object);

    static void attach(const Instance& object, PreservedData preserved);

    PreservedData data;
};

} // namespace carob::detail
