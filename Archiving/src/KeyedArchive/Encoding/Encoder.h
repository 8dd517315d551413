#pragma once

#include "RecordCopier.h"
#include "ValueEncoder.h"

#include <carob/Archiving/KeyedArchiver.h>

namespace carob::detail {

/// Turns objects into the records of a RecordBuilder.
///
/// A reference needs only the index of its record, so writing the record can be deferred. Near the root, a
/// record is written at once, which keeps it close to its parent in the file. Deeper records are queued,
/// which bounds the call stack.
class Encoder {
public:
    explicit Encoder(ArchiveOptions options) : options_(std::move(options)) {}

    [[nodiscard]] const ArchiveOptions& getOptions() const noexcept { return options_; }
    [[nodiscard]] RecordBuilder& getRecords() noexcept { return records_; }
    [[nodiscard]] ValueEncoder& getValueEncoder() noexcept { return values_; }
    [[nodiscard]] RecordCopier& getCopier() noexcept { return copier_; }

    /// The number of objects that are being written recursively.
    [[nodiscard]] std::size_t getDepth() const noexcept { return depth_; }

    /// Returns the UID of `object`. The first reference to an object writes or queues its record.
    ValueIndex writeReference(Word object);

    /// Returns a UID whose record stays nil unless a strong reference writes it.
    ValueIndex writeWeakReference(const WeakHandle& object);

    /// Returns the record of `object` as an inline value.
    ValueIndex writeRecord(Word object);

    /// Writes the queued records. Errors: invalidState after any earlier error, even one that a coder caught.
    void flush();
    void markFailed() noexcept { hasFailed_ = true; }

private:
    static constexpr std::size_t maxRecursiveDepth = 16;

    /// How one class is written in this archive. With neither `foundation` nor `plan`, it is ArchivedObject.
    struct ClassEncoding {
        const FoundationClass* foundation = nullptr;
        const ArchivePlan* plan = nullptr;
        bool hasCoder = false;
        ValueIndex classRecord = 0;
        std::vector<ValueIndex> keys; ///< The keys of `plan`, followed by `$class`.
    };

    struct QueuedRecord {
        ObjectIndex index;
        Word object;
    };

    ValueIndex writeImmediate(Word word);
    const ClassEncoding& getClassEncoding(Class cls);
    ClassEncoding buildClassEncoding(Class cls);
    [[nodiscard]] ArchivedClass describeClass(Class cls) const;
    ValueIndex getClassRecord(const ArchivedClass& cls);
    ValueIndex writeModel(const Instance& object, const ClassEncoding& encoding);
    ValueIndex writeModelSlowPath(const Instance& object, const ClassEncoding& encoding,
                                  const PreservedData* preserved);
    ValueIndex writeCollection(const Id& object, const FoundationClass& cls);
    ValueIndex writeArchivedObject(ArchivedObject& object);
    ValueIndex writeOpaqueField(const Id& value, const Id& storage);

    RecordBuilder records_;
    ObjectIdTable objectIds_{records_};
    ValueEncoder values_{*this, records_, objectIds_};
    RecordCopier copier_{*this, records_, objectIds_};
    ArchiveOptions options_;
    LazyCache<std::pair<Word, ValueIndex>, 256> immediateCache_;
    std::unordered_map<Class, ClassEncoding> classEncodings_;
    std::pair<Class, const ClassEncoding*> lastClassEncoding_{};
    std::unordered_map<const ArchivedClass*, ValueIndex> classRecords_;
    TrivialVector<ValueIndex> memberKeys_;    ///< Of every collection that is being written, innermost last.
    TrivialVector<ValueIndex> memberObjects_; ///< In the same order as `memberKeys_`.
    TrivialVector<QueuedRecord> queue_;
    std::size_t queueHead_ = 0; ///< The index of the next record of `queue_` to write.
    std::size_t depth_ = 0;
    bool hasFailed_ = false;
};

} // namespace carob::detail
