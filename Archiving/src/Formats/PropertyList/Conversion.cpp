#include <carob/Archiving/PropertyList.h>

#include "Formats/OpenStep/OpenStepFormat.h"
#include "PropertyListStream.h"
#include "SourceFile.h"
#include "Support/TrivialVector.h"

#include <carob/Foundation/detail/StoredValues.h>

#include <algorithm>
#include <vector>

namespace carob {

namespace detail {
namespace {

/// Thrown to abandon streaming. Only objects can be compared for equality and can resolve duplicate keys.
struct PossibleDuplicate {};

/// Forwards a value, and throws PossibleDuplicate if a dictionary or set may have a duplicate member.
class DuplicateDetector final : public ValueSink {
public:
    explicit DuplicateDetector(ValueSink& target) : target_(target) { exactNumbers = target.exactNumbers; }

    void null() override { target_.null(); }
    void boolean(bool value) override { target_.boolean(value); }
    void integer(std::int64_t value) override { target_.integer(value); }
    void unsignedInteger(std::uint64_t value) override { target_.unsignedInteger(value); }
    void real(double value) override { target_.real(value); }
    void real32(float value) override { target_.real32(value); }
    void numberLiteral(std::string_view text) override { target_.numberLiteral(text); }
    void date(double seconds) override { target_.date(seconds); }
    void data(std::string_view bytes) override { target_.data(bytes); }
    void string(std::string_view text) override { target_.string(text); }
    void uid(std::uint32_t value) override { target_.uid(value); }
    void otherKey() override { throw PossibleDuplicate(); }

    void key(std::string_view text) override {
        hashes_.push(hashText(text));
        target_.key(text);
    }

    void begin(ContainerKind kind) override {
        if (kind == ContainerKind::set)
            throw PossibleDuplicate();
        if (kind == ContainerKind::dictionary)
            starts_.push_back(hashes_.size());
        target_.begin(kind);
    }

    void end(ContainerKind kind) override {
        if (kind == ContainerKind::dictionary) {
            if (hasDuplicate(hashes_.from(starts_.back())))
                throw PossibleDuplicate();
            hashes_.truncate(starts_.back());
            starts_.pop_back();
        }
        target_.end(kind);
    }

private:
    /// May reorder `hashes`.
    static bool hasDuplicate(std::span<std::size_t> hashes) noexcept {
        constexpr std::size_t maxPairwiseCount = 16;
        if (hashes.size() > maxPairwiseCount) {
            std::sort(hashes.begin(), hashes.end());
            return std::adjacent_find(hashes.begin(), hashes.end()) != hashes.end();
        }
        for (std::size_t i = 1; i < hashes.size(); ++i)
            for (std::size_t j = 0; j < i; ++j)
                if (hashes[i] == hashes[j])
                    return true;
        return false;
    }

    ValueSink& target_;
    TrivialVector<std::size_t> hashes_; ///< The hashes of the keys of every open dictionary.
    std::vector<std::size_t> starts_;
};

/// Returns nullopt if the conversion requires the value as objects.
std::optional<Data> tryStreamingConversion(SourceFile& source, PropertyListFormat format,
                                           const PropertyListConvertOptions& options) {
    if (options.writing.sortKeys)
        return std::nullopt;
    const auto emitSource = [&](ValueSink& sink) {
        DuplicateDetector detector(sink);
        source.read(detector, options.readsTaggedJSON);
    };
    try {
        return writeStream(emitSource, format, options.writing);
    } catch (const PossibleDuplicate&) {
        return std::nullopt;
    } catch (const Error& error) {
        // A later duplicate key may replace the value. Otherwise converting through objects throws again,
        // with the key path.
        if (error.code() == ErrorCode::unsupported)
            return std::nullopt;
        throw;
    }
}

Data convertSource(SourceFile& source, PropertyListFormat format, const PropertyListConvertOptions& options) {
    if (source.format() == PropertyListFormat::openStep && format == PropertyListFormat::openStep) {
        OutputBuffer out;
        reformatOpenStepFile(out, source.content().view(), options.writing.limits, options.writing.sortKeys);
        return compress(out.takeData(), options.writing.compression);
    }
    if (std::optional<Data> file = tryStreamingConversion(source, format, options))
        return std::move(*file);
    const Id value = readValue(source, {.limits = options.writing.limits,
                                        .taggedJSON = options.readsTaggedJSON,
                                        .exactNumbers = format == PropertyListFormat::json});
    return writePropertyList(value, format, options.writing);
}

} // namespace

Data toBinaryPropertyList(const Data& file, const Limits& limits) {
    SourceFile source(file, limits);
    return source.format() == PropertyListFormat::binary
               ? source.content()
               : convertSource(source, PropertyListFormat::binary, {.writing = {.limits = limits}});
}

} // namespace detail

Data convertPropertyList(const Data& data, PropertyListFormat format,
                         const PropertyListConvertOptions& options) {
    detail::SourceFile source(data, options.writing.limits);
    return detail::convertSource(source, format, options);
}

} // namespace carob
