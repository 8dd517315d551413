#include "ValueTree.h"
#include "Console.h"

#include <carob/Archiving/PropertyListEditor.h>
#include <carob/Archiving/ReadOnlyFormat.h>
#include <carob/Foundation/Dictionary.h>
#include <carob/Foundation/detail/ASCII.h>
#include <carob/Runtime/Error.h>

#include <algorithm>
#include <charconv>

using namespace carob;

namespace command {

PropertyListContents readValueTree(const std::string& path, const Data& bytes, bool acceptsJSON) {
    PropertyListContents contents = readPropertyListContents(bytes, {.mutableContainers = true});
    const Id& root = contents.value;
    if (!acceptsJSON && contents.format == PropertyListFormat::json &&
        (root.is<Array>() || (root.is<Dictionary>() && !root.as<Dictionary>().empty())))
        throw Error(ErrorCode::syntax, root.is<Array>() ? "Unexpected character [ at line 1"
                                                        : "Unexpected character { at line 1");
    if (detectReadOnlyFormat(bytes) == ReadOnlyFormat::signedProfile)
        printError(getDisplayName(path) + ": the signature is not verified");
    return contents;
}

Data writeSortedXML(const Id& root) {
    return writePropertyList(root, PropertyListFormat::xml, {.sortKeys = true});
}

Data replaceFileValue(const Data& original, const Id& root) {
    PropertyListEditor editor(original);
    if (editor.format() == PropertyListFormat::xml && writeSortedXML(editor.get()) == original)
        return writeSortedXML(root);
    editor.set({}, root);
    return editor.data();
}

std::vector<std::string> splitEscapedPath(std::string_view path, char separator) {
    std::vector<std::string> keys(1);
    for (std::size_t offset = 0; offset < path.size(); ++offset) {
        if (path[offset] == separator)
            keys.emplace_back();
        else if (path[offset] == '\\' && path.substr(offset + 1).starts_with(separator))
            keys.back() += path[++offset];
        else
            keys.back() += path[offset];
    }
    return keys;
}

std::optional<std::int64_t> parseElementIndex(std::string_view text) {
    std::int64_t index = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), index);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(index) : std::nullopt;
}

std::size_t countElements(const Id& array) {
    return MutableArray::from(array).size();
}

Id findMember(const Id& container, std::string_view key) {
    if (container.is<MutableDictionary>())
        return MutableDictionary::from(container)[key];
    const std::int64_t index = parseElementIndex(key).value_or(-1);
    if (!container.is<MutableArray>() || index < 0 ||
        static_cast<std::size_t>(index) >= countElements(container))
        return {};
    return MutableArray::from(container)[static_cast<std::size_t>(index)];
}

void removeMember(const Id& container, std::string_view key) {
    if (container.is<MutableArray>())
        MutableArray::from(container).removeAt(static_cast<std::size_t>(parseElementIndex(key).value_or(0)));
    else
        MutableDictionary::from(container).remove(String(key));
}

std::string toLowercaseASCII(std::string_view text) {
    std::string lowercase(text);
    std::ranges::transform(lowercase, lowercase.begin(), detail::toLowerASCII);
    return lowercase;
}

} // namespace command
