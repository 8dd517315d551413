#include "JSONWriter.h"

#include <carob/Foundation/Data.h>
#include <carob/Foundation/Date.h>

namespace carob::detail {

JSONKey::JSONKey(std::string_view key) {
    JSONStringOutput output(0);
    JSONWriter writer(output);
    writer.key(key);
    quoted = output.getText(writer.getCursor());
    quoted.copy(block.data(), blockSize);
}

void JSONWriter::date(double seconds) {
    string(Date::fromReferenceSeconds(seconds).iso8601());
}

void JSONWriter::data(std::string_view bytes) {
    char* out = output_->reserveBytes(beginToken(), base64Size(bytes.size()) + 3);
    *out = '"';
    out = writeBase64(out + 1, bytes);
    *out = '"';
    endToken(out + 1, ',');
}

void JSONWriter::duplicateByte(std::size_t distance) {
    char* end = output_->reserveBytes(cursor_, 1);
    std::memmove(end - distance + 1, end - distance, distance);
    cursor_ = end + 1;
}

char* JSONWriter::copyText(JSONOutput& output, char* cursor, std::string_view text) {
    cursor = output.reserveBytes(cursor, text.size() + 1);
    return cursor + text.copy(cursor, text.size());
}

void JSONWriter::throwNotFinite(double value) {
    throw Error(ErrorCode::unsupported,
                std::isnan(value) ? "JSON cannot represent NaN" : "JSON cannot represent infinity");
}

} // namespace carob::detail
