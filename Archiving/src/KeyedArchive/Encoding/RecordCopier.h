#pragma once

#include "KeyedArchive/Format/PreservedRecord.h"
#include "KeyedArchive/Format/StoredArchive.h"
#include "ObjectIdTable.h"

namespace carob::detail {

class Encoder;

/// Copies preserved data from the archives that it was read from into the archive that is being written.
class RecordCopier {
public:
    /// One source archive, as seen by the decoded objects or by one deep copy of them.
    struct Source {
        std::shared_ptr<const PreservedArchive> preserved;
        std::shared_ptr<const DeepCopyMap> copyMap;
        StoredArchive& archive;
        std::unordered_map<ObjectIndex, ValueIndex> copiedRecords = {};
    };

    RecordCopier(Encoder& encoder, RecordBuilder& records, ObjectIdTable& objectIds) noexcept
        : encoder_(encoder), records_(records), objectIds_(objectIds) {}

    [[nodiscard]] Source& getSource(const PreservedData& data);

    /// Copies `value`, and queues the records that it refers to. A reference to a record whose decoded object
    /// is alive becomes a reference to that object.
    ValueIndex copyValue(Source& source, const BinaryObject& value);

    /// Copies one queued record. Returns false if the queue was empty.
    bool copyNextRecord();

private:
    struct QueuedRecord {
        ObjectIndex destinationIndex;
        Source* source;
        ObjectIndex sourceIndex;
    };

    ValueIndex copyReference(Source& source, const BinaryObject& uid);
    ValueIndex enqueueRecord(Source& source, ObjectIndex sourceIndex);

    Encoder& encoder_;
    RecordBuilder& records_;
    ObjectIdTable& objectIds_;
    std::unordered_map<const PreservedArchive*, StoredArchive> archives_;
    std::map<std::pair<const PreservedArchive*, const DeepCopyMap*>, Source> sources_;
    std::vector<QueuedRecord> queue_;
};

} // namespace carob::detail
