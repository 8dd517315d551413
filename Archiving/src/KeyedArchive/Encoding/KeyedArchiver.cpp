#include "FieldWriter.h"
#include "Formats/Binary/BinaryGraph.h"
#include "Formats/PropertyList/PropertyListStream.h"
#include "UnknownFieldWriter.h"

namespace carob {
namespace {

/// The size of this thread's latest large archive, and the type of its first value. The next archive of that
/// type allocates its buffers once, in sizes for which `malloc` can reuse the memory of the previous ones.
struct ArchiveSizeEstimate {
    const Type* type = nullptr;
    detail::RecordBuilder::Capacity capacity;
};
thread_local constinit ArchiveSizeEstimate archiveSizeEstimate;

} // namespace

struct [[gnu::visibility("hidden")]] KeyedArchiver::State {
    explicit State(const ArchiveOptions& options) : encoder(options), top(encoder) {}

    /// Errors: invalidState if the archive is finished or has failed.
    void requireOpen() {
        if (isFinished)
            throw Error(ErrorCode::invalidState, "the archive is already finished");
        encoder.flush();
    }

    void applySizeEstimate(const Type& type) {
        if (firstType)
            return;
        firstType = &type;
        if (archiveSizeEstimate.type == firstType)
            encoder.getRecords().reserve(archiveSizeEstimate.capacity);
    }

    void updateSizeEstimate() noexcept {
        constexpr std::size_t minEstimatedSize = std::size_t{16} << 10U;
        const detail::RecordBuilder::Capacity capacity = encoder.getRecords().getRequiredCapacity();
        if (firstType && capacity.file.byteCount >= minEstimatedSize)
            archiveSizeEstimate = {firstType, capacity};
        else if (archiveSizeEstimate.type == firstType)
            archiveSizeEstimate = {};
    }

    /// Writes the root value of a Graph whose preserved data is `preserved`.
    void writeGraphRoot(std::string_view storedKey, const Type& type, const void* value,
                        const detail::PreservedData& preserved) {
        top.addField(storedKey, [&] {
            if (preserved.values.empty() || *preserved.values.front().type != type)
                return encoder.getValueEncoder().write(type, value, false);
            return detail::UnknownFieldWriter(encoder, preserved, {})
                .write(type, value, false, preserved.values.front().fields);
        });
    }

    detail::Encoder encoder;
    detail::FieldWriter top;
    std::string archiverName{detail::archiverName};
    const Type* firstType = nullptr;
    bool isFinished = false;
};

KeyedArchiver::KeyedArchiver(const ArchiveOptions& options) : state_(std::make_unique<State>(options)) {
    if (options.format != PropertyListFormat::binary && options.format != PropertyListFormat::xml)
        throw Error(ErrorCode::unsupported,
                    "a keyed archive is binary or XML, not " + std::string(nameOf(options.format)));
}

KeyedArchiver::~KeyedArchiver() = default;

void KeyedArchiver::encodeValue(OptionalKey key, const Type& type, const void* value) {
    encodeTopLevel(key, type, value, {});
}

void KeyedArchiver::encodeTopLevel(OptionalKey key, const Type& type, const void* value,
                                   const Id& graphRecord) {
    state_->requireOpen();
    state_->applySizeEstimate(type);
    try {
        if (key && !graphRecord.isNil())
            state_->writeGraphRoot(detail::toStoredKey(*key), type, value,
                                   graphRecord.as<detail::PreservedRecord>()->data);
        else
            state_->top.encodeValue(key, type, value);
    } catch (Error& error) {
        // As in decoding, a key path starts at the root value.
        if (ErrorLocation location = error.location();
            key == "root" && location.keyPath.starts_with("root")) {
            location.keyPath.erase(0, location.keyPath.starts_with("root.") ? 5 : 4);
            error.setLocation(std::move(location));
        }
        throw;
    }
    state_->encoder.flush();
}

void KeyedArchiver::encodeArchiveRoot(const Type& type, const void* value, const Id& graphRecord) {
    using detail::PreservedRecord;
    Ref<PreservedRecord> record =
        graphRecord.isNil() ? Ref<PreservedRecord>() : graphRecord.as<PreservedRecord>();
    if (!(record && record->data.topLevel) && type.kind == TypeKind::object)
        if (const Instance* root = Receiver(*static_cast<const Handle*>(value)).instance())
            record = PreservedRecord::find(*root);
    const detail::PreservedTopLevel* topLevel =
        record && record->data.topLevel ? &*record->data.topLevel : nullptr;
    if (!topLevel)
        return encodeTopLevel("root", type, value, graphRecord);

    if (topLevel->rootKey == "root")
        encodeTopLevel("root", type, value, graphRecord);
    else
        state_->writeGraphRoot(topLevel->rootKey, type, value, record->data);
    detail::RecordCopier::Source& source = state_->encoder.getCopier().getSource(record->data);
    state_->top.copyFields(source, source.archive.top(), topLevel->keyPositions);
    state_->archiverName = topLevel->archiverName;
}

void KeyedArchiver::encodeBytes(std::string_view key, const Data& bytes) {
    state_->requireOpen();
    state_->top.encodeBytes(key, bytes);
}

Data KeyedArchiver::finish() {
    state_->requireOpen();
    state_->isFinished = true;
    state_->updateSizeEstimate();
    Data binary = state_->encoder.getRecords().finish(state_->top.finish(std::nullopt), state_->archiverName);
    const PropertyListFormat format = state_->encoder.getOptions().format;
    if (format == PropertyListFormat::binary)
        return binary;
    const detail::BinaryView view(binary.view());
    return detail::writeStream([&](detail::ValueSink& sink) { detail::emitBinary(view, sink, {}); }, format);
}

} // namespace carob
