#include "NestedFile.h"

#include "Formats/Gzip/Decompression.h"
#include "PropertyListStream.h"
#include "ReadOnlyFormats.h"
#include "SourceFile.h"
#include "Streaming/TextScanner.h"
#include "Support/LimitChecks.h"

#include <algorithm>
#include <utility>

namespace carob::detail {
namespace {

/// Other XML documents can have elements such as `<data>`, so the `<plist>` element is required.
bool hasPropertyListHeader(std::string_view file) noexcept {
    if (BinaryView::recognizes(file))
        return true;
    constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
    const std::string_view header =
        trimWhiteSpace(file.substr(file.starts_with(byteOrderMark) ? byteOrderMark.size() : 0, 1024));
    return header.starts_with('<') && header.contains("<plist");
}

/// Counts a nested property list against the limits that it shares with its container.
class NestedSizeCounter final : public DiscardingSink {
public:
    explicit NestedSizeCounter(const TranslationLimits& limits) : limits_(limits), depth_(limits.baseDepth) {}

    void null() override { countValue(); }
    void boolean(bool) override { countValue(); }
    void integer(std::int64_t) override { countValue(); }
    void unsignedInteger(std::uint64_t) override { countValue(); }
    void real(double) override { countValue(); }
    void date(double) override { countValue(); }
    void data(std::string_view bytes) override { countValue(bytes.size()); }
    void string(std::string_view text) override { countValue(text.size()); }
    void key(std::string_view text) override { countValue(text.size()); }
    void end(ContainerKind) override { --depth_; }

    void uid(std::uint32_t value) override {
        countValue();
        uidBound = std::max(uidBound, std::size_t{value} + 1);
    }

    void begin(ContainerKind) override {
        countValue();
        if (++depth_ > limits_.limits.maxDepth)
            throw makeDepthError(limits_.limits);
    }

    std::size_t uidBound = 0;

private:
    void countValue(std::size_t contentSize = 0) {
        limits_.expansionLimit.addExpandedBytes(expandedValueSize + contentSize);
    }

    TranslationLimits limits_;
    std::size_t depth_;
};

} // namespace

bool resemblesNestedFile(const Data& bytes) {
    const Data header = decompressHeader(bytes);
    return hasPropertyListHeader(header.view()) || findReadOnlyFormat(header.view());
}

bool isNestedFile(const Data& bytes, const Limits& limits) {
    NestedFileReader reader({}, limits);
    reader.addStoredBytes(bytes.size());
    return reader.readFile(bytes, 0).has_value();
}

NestedFileReader::NestedFileReader(Data containerFile, const Limits& limits)
    : uncountedContainer_(std::move(containerFile)), limits_(limits), storedSize_(uncountedContainer_.size()),
      expansionLimit_(storedSize_, limits) {}

void NestedFileReader::addStoredBytes(std::size_t size) noexcept {
    storedSize_ += size;
    expansionLimit_.addStoredBytes(size);
}

std::optional<NestedFile> NestedFileReader::readFile(const Data& bytes, std::size_t depth) {
    if (!resemblesNestedFile(bytes))
        return std::nullopt;
    countContainer();
    try {
        return parseFile(bytes, depth);
    } catch (const Error& error) {
        if (error.code() == ErrorCode::limitExceeded)
            throw;
        return std::nullopt;
    }
}

// Deferred, because finding the size of a compressed container takes another pass.
void NestedFileReader::countContainer() {
    if (!uncountedContainer_.empty())
        addExpandedBytes(decompressFile(std::exchange(uncountedContainer_, {})).size());
}

Data NestedFileReader::decompressFile(const Data& bytes) {
    if (compressionOf(bytes) == Compression::none)
        return bytes;
    const std::size_t initialSize = decompressedSize_;
    const std::size_t maxSize = computeMaxSize(storedSize_, limits_.maxDecompressedSize, limits_);
    return decompressWithCheck(bytes, [&](std::size_t, std::size_t outputSize) {
        decompressedSize_ = initialSize + outputSize;
        if (decompressedSize_ > maxSize)
            throw makeDecompressionError(maxSize);
    });
}

std::optional<NestedFile> NestedFileReader::parseFile(const Data& bytes, std::size_t depth) {
    const TranslationLimits sharedLimits{limits_, expansionLimit_, depth};
    Data content = decompressFile(bytes);
    const std::optional<ReadOnlyFormat> format = findReadOnlyFormat(content.view());
    const bool isSigned = format == ReadOnlyFormat::signedProfile;
    if (format)
        content = translateReadOnlyFile(content.view(), *format, sharedLimits);
    if (!hasPropertyListHeader(content.view()))
        return std::nullopt;

    SourceFile source(content, limits_);
    if (source.format() != PropertyListFormat::binary && source.format() != PropertyListFormat::xml)
        return std::nullopt;
    // A translation has already been counted, and has no dangling UID.
    NestedSizeCounter counter(sharedLimits);
    if (!format || isSigned)
        source.read(counter);
    return NestedFile{readValue(source, {.limits = limits_}), isSigned, counter.uidBound};
}

} // namespace carob::detail
