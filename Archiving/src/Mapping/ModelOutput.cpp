#include "ModelOutput.h"

#include "Streaming/ValueStream.h"

#include <carob/Foundation/Unicode.h>
#include <carob/Foundation/detail/StoredValues.h>

namespace carob::detail {

void SinkWriter::storedString(std::string_view text) {
    findInvalidUTF8(text, LoneSurrogates::allow) ? data(text) : string(text);
}

void SinkWriter::storedKey(std::string_view text) {
    if (!findInvalidUTF8(text, LoneSurrogates::allow))
        return key(text);
    sink_->otherKey();
    data(text);
}

void ModelOutput::end(ContainerKind kind) {
    visit([&](auto& out) { out.end(kind); });
}

void ModelOutput::writeNull() {
    visit([](auto& out) { out.null(); });
}

void ModelOutput::writeData(std::string_view bytes) {
    visit([&](auto& out) { out.data(bytes); });
}

void ModelOutput::writeString(std::string_view text) {
    visit([&](auto& out) { out.string(text); });
}

void ModelOutput::writeStoredString(std::string_view text) {
    isJSON() ? json_.string(text) : sink_.storedString(text);
}

void ModelOutput::writeStoredKey(std::string_view text) {
    isJSON() ? json_.key(text) : sink_.storedKey(text);
}

void ModelOutput::writeKey(const MemberWritePlan& member) {
    visit([&](auto& out) { writeMemberKey(out, member); });
}

void ModelOutput::writeKey(const Id& key) {
    if (isString(key.word()))
        return visit([&](auto& out) { out.key(stringBytes(key)); });
    if (isJSON())
        throw Error(ErrorCode::unsupported,
                    "JSON supports only strings as dictionary keys, found " + describe(key));
    sink_.getSink()->otherKey();
    emitValue(key, *sink_.getSink(), {.maxDepth = 0});
}

void ModelOutput::writeScalar(const Scalar& value, bool isFloat) {
    visit([&](auto& out) {
        if (value.kind == TypeKind::boolean)
            out.boolean(value.unsignedValue != 0);
        else if (value.kind == TypeKind::floatingPoint)
            isFloat ? out.real32(static_cast<float>(value.real)) : out.real(value.real);
        else if (value.kind == TypeKind::unsignedInteger && value.integer < 0)
            out.unsignedInteger(value.unsignedValue);
        else
            out.integer(value.integer);
    });
}

void ModelOutput::writeNumber(const Number& value) {
    writeScalar(value.scalar(), value.kind() == Number::Kind::float32);
}

void ModelOutput::writeNumberLiteral(std::string_view text) {
    isJSON() ? json_.literal(text) : sink_.getSink()->numberLiteral(text);
}

void ModelOutput::writeExactNumber(std::string_view text) {
    if (isJSON())
        json_.literal(text);
    else if (const auto exact = parseExactNumber(text))
        writeNumber(*exact);
    else
        sink_.string(text);
}

void ModelOutput::writeUnquoted(std::string_view text) {
    if (isJSON())
        json_.literal(text);
    else if (text == "true" || text == "false")
        sink_.boolean(text == "true");
    else if (const auto exact = parseExactNumber(text); exact && exact->description() == text)
        writeNumber(*exact);
    else
        sink_.string(text);
}

void ModelOutput::writeTime(const MappedTime& time) {
    if (const auto* date = std::get_if<Date>(&time))
        visit([&](auto& out) { out.date(date->referenceSeconds()); });
    else if (const auto* text = std::get_if<std::string>(&time))
        writeString(*text);
    else
        writeExactNumber(std::get<NumberText>(time).text);
}

} // namespace carob::detail
