#include "PropertyListChecks.h"

#include <carob/Foundation/KeyValueCoding.h>

namespace {

using namespace carob;

/// Derives choices from the input bytes, and from zeros once those are exhausted.
class Choices {
public:
    explicit Choices(std::string_view bytes) : bytes_(bytes) {}

    [[nodiscard]] bool atEnd() const { return bytes_.empty(); }

    std::size_t chooseIndex(std::size_t count) {
        if (atEnd())
            return 0;
        const auto byte = static_cast<unsigned char>(bytes_.front());
        bytes_.remove_prefix(1);
        return byte % count;
    }

    std::string choosePath(Id value) {
        std::string path;
        for (std::size_t depth = chooseIndex(4); depth > 0 && !value.isNil(); --depth) {
            path += path.empty() ? "" : ".";
            if (value.is<Array>()) {
                const auto array = value.as<Array>();
                const std::size_t index = chooseIndex(array.size() + 1);
                path += std::to_string(index);
                value = index < array.size() ? array[index] : Id();
            } else {
                const Array keys = value.is<Dictionary>() ? value.as<Dictionary>().keys() : Array();
                const std::size_t index = chooseIndex(keys.size() + 1);
                const bool exists = index < keys.size() && keys[index].is<String>();
                path += escapeKey(exists ? keys[index].as<String>().str() : "new é" + std::to_string(index));
                value = exists ? value.as<Dictionary>()[keys[index]] : Id();
            }
        }
        return path;
    }

    Id chooseValue() {
        const Array values{"a",
                           "",
                           "b/",
                           "é\n\r\"</*",
                           1,
                           1.0,
                           true,
                           Data("abc"),
                           Date::fromReferenceSeconds(0.5),
                           Array{},
                           Dictionary{},
                           Array{"a", Array{"b"}, "a"},
                           Dictionary{{"a", "b"}, {"c d", Dictionary{{"e", Array{}}}}}};
        return values[chooseIndex(values.size())];
    }

private:
    std::string_view bytes_;
};

void applyEdit(PropertyListEditor& editor, Choices& choices) {
    const std::size_t action = choices.chooseIndex(5);
    const std::string path = choices.choosePath(editor.get());
    switch (action) {
    case 0: return editor.set(path, choices.chooseValue());
    case 1: return editor.insert(path, choices.chooseValue());
    case 2: return editor.append(path, choices.chooseValue());
    case 3: return editor.merge(path, choices.chooseValue());
    default: return editor.remove(path);
    }
}

} // namespace

// The first line chooses the edits, and the rest is a file in any format and encoding.
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
    const std::string_view input(bytes, size);
    const std::size_t split = input.find('\n');
    if (split > 64)
        return 0;
    Id expected;
    Data result;
    try {
        PropertyListEditor editor(Data(input.substr(split + 1)), fuzz::smallLimits);
        for (Choices choices(input.substr(0, split)); !choices.atEnd();) {
            const Id oldValue = editor.get();
            try {
                applyEdit(editor, choices);
            } catch (const Error&) {
                fuzz::require(plists::same(editor.get(), oldValue), "a rejected edit changes nothing");
            }
        }
        expected = editor.get();
        result = editor.data();
    } catch (const Error&) {
        return 0;
    }
    const auto [value, format, compression] = readPropertyListContents(result);
    fuzz::require(plists::same(value, expected) ||
                      (format == PropertyListFormat::xml && plists::write(value, format).contains("CF$UID")),
                  "the edited file holds the edited value");
    return 0;
}
