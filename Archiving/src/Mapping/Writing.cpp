// The public functions that write models.

#include "ModelWriter.h"
#include "Streaming/ValueStream.h"

#include <carob/Archiving/JSONLines.h>

#include <ostream>

namespace carob {

namespace detail {

/// Writes `value` to `output`, and returns the end of the text. `Options` is JSONOptions or MappingOptions.
template <class Options>
static char* writeAsJSON(const Type& type, const void* value, const Options& options,
                         JSONStringOutput& output) {
    ModelWriter writer(ModelOutput(JSONWriter(output)), options.limits, options.writesNulls);
    writer.run<JSONWriter>(type, value, {options.keys, options.dates});
    return writer.getOutput().getWriter<JSONWriter>().finish();
}

std::string mapToJSON(const Type& type, const void* value, const JSONOptions& options) {
    JSONStringOutput output(options.indent);
    return output.takeString(writeAsJSON(type, value, options, output));
}

Id mapToObject(const Type& type, const void* value, const MappingOptions& options) {
    return buildValue([&](ValueSink& sink) {
        ModelWriter writer(ModelOutput(sink), options.limits, options.writesNulls);
        writer.run<SinkWriter>(type, value, {options.keys, options.dates});
    });
}

} // namespace detail

void JSONLinesWriter::writeLine(const Type& type, const void* value) {
    detail::JSONStringOutput output(0);
    char* end = detail::writeAsJSON(type, value, options_, output);
    *end = '\n';
    if (const std::string_view line = output.getText(end + 1); !output_->write(line.data(), std::ssize(line)))
        throw Error(ErrorCode::io, "the stream of JSON Lines cannot be written");
}

void JSONLinesWriter::flush() {
    if (!output_->flush())
        throw Error(ErrorCode::io, "the stream of JSON Lines cannot be written");
}

} // namespace carob
