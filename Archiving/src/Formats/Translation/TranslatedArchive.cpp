#include "TranslatedArchive.h"

#include <array>
#include <format>

namespace carob::detail {

TranslatedArchive::TranslatedArchive(TranslationWriter& writer)
    : writer_(writer), records_{writer.addText("$null")} {}

TranslatedArchive::RecordIndex TranslatedArchive::addRecord(ValueIndex value) {
    records_.push_back(value);
    return static_cast<RecordIndex>(records_.size() - 1);
}

TranslatedArchive::RecordIndex TranslatedArchive::addClass(std::span<const std::string> chain, bool isOpaque,
                                                           FieldList fields) {
    writer_.appendField(fields, "$classname", writer_.addText(chain.front()));
    writer_.appendField(fields, "$classes", writeNames(chain));
    if (isOpaque)
        writer_.appendField(fields, opaqueClassKey, writer_.addBoolean(true));
    return addRecord(writer_.addDictionary(fields));
}

ValueIndex TranslatedArchive::writeObject(RecordIndex classIndex, FieldList fields) {
    writer_.appendField(fields, "$class", writer_.addUid(classIndex));
    return writer_.addDictionary(fields);
}

ValueIndex TranslatedArchive::writeString(std::string_view bytes) {
    const ValueIndex text = writer_.addText(bytes);
    if (bytes != "$null")
        return text;
    // Without a class, this text represents nil.
    FieldList fields;
    writer_.appendField(fields, "NS.string", text);
    return writeObject(addClass(std::array<std::string, 2>{"NSString", "NSObject"}, false),
                       std::move(fields));
}

ValueIndex TranslatedArchive::writeReferences(std::span<const RecordIndex> indexes) {
    std::vector<ValueIndex> elements;
    elements.reserve(indexes.size());
    for (const RecordIndex index : indexes)
        elements.push_back(writer_.addUid(index));
    return writer_.addArray(elements);
}

ValueIndex TranslatedArchive::writeNames(std::span<const std::string> names) {
    std::vector<ValueIndex> elements;
    elements.reserve(names.size());
    for (const std::string& name : names)
        elements.push_back(writer_.addText(name));
    return writer_.addArray(elements);
}

std::optional<FieldList> TranslatedArchive::writeCollectionFields(std::string_view className,
                                                                  std::span<const RecordIndex> members) {
    FieldList fields;
    if (isClassVariant(className, "Array") || isClassVariant(className, "Set")) {
        writer_.appendField(fields, "NS.objects", writeReferences(members));
    } else if (isClassVariant(className, "OrderedSet")) {
        for (std::size_t i = 0; i < members.size(); ++i)
            writer_.appendField(fields, std::format("NS.object.{}", i), writer_.addUid(members[i]));
    } else if (isClassVariant(className, "Dictionary") && members.size() % 2 == 0) {
        std::vector<RecordIndex> keys;
        std::vector<RecordIndex> objects;
        for (std::size_t i = 0; i < members.size(); ++i)
            (i % 2 == 0 ? keys : objects).push_back(members[i]);
        writer_.appendField(fields, "NS.keys", writeReferences(keys));
        writer_.appendField(fields, "NS.objects", writeReferences(objects));
    } else {
        return std::nullopt;
    }
    return fields;
}

Data TranslatedArchive::finishFile(const FieldList& top) {
    FieldList envelope;
    writer_.appendField(envelope, "$version", writer_.addInteger(100000));
    writer_.appendField(envelope, "$archiver", writer_.addText("NSKeyedArchiver"));
    writer_.appendField(envelope, "$top", writer_.addDictionary(top));
    writer_.appendField(envelope, "$objects", writer_.addArray(records_));
    return writer_.finishFile(writer_.addDictionary(envelope));
}

bool isClassVariant(std::string_view className, std::string_view baseName) noexcept {
    if (!className.ends_with(baseName))
        return false;
    className.remove_suffix(baseName.size());
    return className == "NS" || className == "NSMutable";
}

} // namespace carob::detail
