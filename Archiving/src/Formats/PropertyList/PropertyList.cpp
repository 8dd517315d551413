#include <carob/Archiving/PropertyList.h>

#include "Formats/Binary/BinaryWriter.h"
#include "Formats/JSON/JSONStream.h"
#include "Formats/OpenStep/OpenStepFormat.h"
#include "Formats/XML/XMLFormat.h"
#include "PropertyListStream.h"
#include "SourceFile.h"

#include <array>

namespace carob {

namespace detail {

Id readValue(SourceFile& source, const PropertyListReadOptions& options) {
    if (source.format() != PropertyListFormat::binary)
        return buildValue(
            [&](ValueSink& sink) {
                sink.exactNumbers = options.exactNumbers;
                source.read(sink, options.taggedJSON);
            },
            options.mutableContainers);
    const BinaryView view(source.content().view());
    const Id value = readBinaryValue(view, view.top(), options.limits);
    return options.mutableContainers ? rebuildValue(value, true, options.limits) : value;
}

Id rebuildValue(const Id& value, bool mutableContainers, const Limits& limits) {
    return buildValue([&](ValueSink& sink) { emitValue(value, sink, limits); }, mutableContainers);
}

Data writeStream(FunctionRef<void(ValueSink&)> source, PropertyListFormat format,
                 const PropertyListWriteOptions& options) {
    OutputBuffer out;
    switch (format) {
    case PropertyListFormat::binary: {
        BinaryWriter writer;
        source(writer);
        return compress(writer.finish(), options.compression);
    }
    case PropertyListFormat::xml: writeXMLFile(out, source, options.lossy); break;
    case PropertyListFormat::json:
        source(*makeJSONWriter(out, options));
        out.append('\n');
        break;
    case PropertyListFormat::openStep:
    case PropertyListFormat::strings: writeOpenStepFile(out, source, format, options.lossy); break;
    }
    return compress(out.takeData(), options.compression);
}

} // namespace detail

std::string_view nameOf(PropertyListFormat format) noexcept {
    constexpr std::array<std::string_view, 5> names = {"binary", "xml", "json", "openstep", "strings"};
    return names[static_cast<std::size_t>(format)];
}

Data readPropertyListBytes(const std::filesystem::path& path) {
    Data bytes = Data::readFile(path);
    return bytes.empty() && path.native().ends_with(".strings") ? Data("\n") : bytes;
}

PropertyListContents readPropertyListContents(const Data& data, const PropertyListReadOptions& options) {
    detail::SourceFile source(data, options.limits);
    Id value = detail::readValue(source, options);
    return {std::move(value), source.format(), source.compression()};
}

Id readPropertyList(const Data& data, const PropertyListReadOptions& options) {
    return readPropertyListContents(data, options).value;
}

Data writePropertyList(const Id& value, PropertyListFormat format, const PropertyListWriteOptions& options) {
    if (format == PropertyListFormat::binary)
        return compress(detail::writeBinaryValue(value, options.limits, options.sortKeys),
                        options.compression);
    return detail::writeStream(
        [&](detail::ValueSink& sink) { detail::emitValue(value, sink, options.limits, options.sortKeys); },
        format, options);
}

} // namespace carob
