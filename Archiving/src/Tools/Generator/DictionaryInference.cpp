#include "Inference.h"
#include "SourceText.h"

#include <carob/Foundation.h>
#include <carob/Foundation/detail/ASCII.h>
#include <carob/Runtime/Error.h>

#include <algorithm>
#include <map>

namespace carob::detail {

namespace {

/// The values of each key, with the keys in order of first occurrence.
class SampleKeys {
public:
    void add(const Dictionary& dictionary) {
        for (const auto& [key, value] : dictionary) {
            const auto [position, isNew] = indexes_.try_emplace(key.as<String>().str(), keys.size());
            if (isNew)
                keys.emplace_back(position->first, SampleValues());
            keys[position->second].second.push_back(value);
        }
        ++dictionaryCount;
    }

    [[nodiscard]] bool contains(const Id& key) const { return indexes_.contains(key.as<String>().str()); }

    std::vector<std::pair<std::string, SampleValues>> keys;
    std::size_t dictionaryCount = 0;

private:
    std::map<std::string, std::size_t> indexes_;
};

/// Whether `key` resembles a number, a hash or a path, and not an identifier.
bool looksLikeData(std::string_view key) {
    const auto digits = std::ranges::count_if(key, isASCIIDigit);
    return (key.size() >= 16 && digits >= 6) || (!key.empty() && isASCIIDigit(key[0])) || key.contains('/');
}

bool isTimestamp(const Id& value) {
    const std::string text = value.as<String>().str();
    if (text.size() < 20 || text[10] != 'T' || text.find_first_of("Z+-", 19) == std::string::npos)
        return false;
    try {
        return Date::parseISO8601(text).iso8601().size() >= 20;
    } catch (const Error&) {
        return false;
    }
}

class DictionaryInference final : Inference {
public:
    explicit DictionaryInference(InferredModels& models) : models_(models) {}

    void run(const SampleValues& roots, const std::string& rootName) {
        const bool isList = std::ranges::all_of(roots, [](const Id& root) { return root.is<Array>(); });
        models_.rootType = inferType(roots, isList ? rootName : rootName + "Root", 0);
    }

private:
    std::string inferStringType(const SampleValues& values) override {
        return std::ranges::all_of(values, isTimestamp) ? "carob::Date" : Inference::inferStringType(values);
    }

    static bool hasUTF8Keys(const Id& value) {
        return value.is<Dictionary>() && std::ranges::all_of(Dictionary::from(value).keys(), isUTF8String);
    }

    std::string inferDictionaryType(const SampleValues& values, const std::string& nameHint,
                                    std::size_t depth) override {
        if (!std::ranges::all_of(values, hasUTF8Keys))
            return "carob::Dictionary";
        SampleKeys observed;
        for (const Id& dictionary : values)
            observed.add(Dictionary::from(dictionary));
        const auto dataKeys =
            std::ranges::count_if(observed.keys, [](const auto& key) { return looksLikeData(key.first); });
        if (2 * dataKeys >= std::ssize(observed.keys) || observed.keys.size() > maxPropertyCount)
            return inferMapType(values, nameHint, depth);

        // A key whose values have the same structure, such as the children of a tree node, makes the class
        // recursive.
        const std::map<std::string, bool> recursiveKeys = findRecursiveKeys(observed);
        if (!recursiveKeys.empty() && !addDescendants(observed, values, recursiveKeys))
            return "carob::Dictionary";

        const std::string name =
            recursiveKeys.empty() ? "" : reserveName(makeClassName(nameHint), models_.names);
        std::vector<InferredProperty> properties;
        std::set<std::string> names;
        for (auto& [key, keyValues] : observed.keys) {
            if (keyValues.size() < observed.dictionaryCount)
                keyValues.emplace_back();
            const auto self = recursiveKeys.find(key);
            InferredProperty property{reserveName(makePropertyName(key), names),
                                      self != recursiveKeys.end()
                                          ? formatRecursiveType(name, self->second, keyValues)
                                          : inferType(std::move(keyValues), key, depth + 1)};
            if (property.name != key)
                property.attributes.push_back("carob::Key<" +
                                              formatStringLiteral(key.empty() ? key : escapeKey(key)) + ">");
            properties.push_back(std::move(property));
        }
        return "carob::Ref<" + findOrAddClass(std::move(properties), name, nameHint) + ">";
    }

    static std::string formatRecursiveType(const std::string& name, bool isArray,
                                           const SampleValues& values) {
        if (!isArray)
            return "carob::Ref<" + name + ">";
        const std::string type = "std::vector<carob::Ref<" + name + ">>";
        return std::ranges::any_of(values, isAbsent) ? "std::optional<" + type + ">" : type;
    }

    /// Returns `value` as a list of dictionaries, or its elements if `isArray`. Returns nothing if it has
    /// another shape.
    static std::optional<Array> getChildren(const Id& value, bool isArray) {
        if (isAbsent(value))
            return Array();
        const Array children = isArray && value.is<Array>() ? Array::from(value) : Array{value};
        const bool fits = isArray == value.is<Array>() && std::ranges::all_of(children, hasUTF8Keys);
        return fits ? std::optional(children) : std::nullopt;
    }

    /// Returns the keys whose values are similar dictionaries that contain the same key again. The mapped
    /// value is true if the dictionaries are in an array.
    static std::map<std::string, bool> findRecursiveKeys(const SampleKeys& observed) {
        std::map<std::string, bool> recursiveKeys;
        for (const auto& [key, values] : observed.keys) {
            const bool isArray =
                std::ranges::any_of(values, [](const Id& value) { return value.is<Array>(); });
            std::ptrdiff_t similarity = 0;
            bool recurs = false;
            for (const Id& value : values) {
                for (const Id& child : getChildren(value, isArray).value_or(Array())) {
                    recurs = recurs || Dictionary::from(child).contains(key);
                    for (const Id& childKey : Dictionary::from(child).keys())
                        similarity += observed.contains(childKey) ? 1 : -2;
                }
            }
            if (recurs && similarity > 0)
                recursiveKeys[key] = isArray;
        }
        return recursiveKeys;
    }

    /// Adds the dictionaries under `recursiveKeys`, at every depth. Returns false if one class cannot
    /// represent them all.
    static bool addDescendants(SampleKeys& observed, SampleValues pending,
                               const std::map<std::string, bool>& recursiveKeys) {
        for (std::size_t next = 0; next < pending.size(); ++next) {
            const Dictionary parent = Dictionary::from(pending[next]);
            for (const auto& [key, isArray] : recursiveKeys) {
                const std::optional<Array> children = getChildren(parent[key], isArray);
                if (!children)
                    return false;
                for (const Id& child : *children) {
                    observed.add(Dictionary::from(child));
                    pending.push_back(child);
                }
            }
        }
        return observed.keys.size() <= maxPropertyCount;
    }

    /// Locations with the same properties share a class.
    std::string findOrAddClass(std::vector<InferredProperty> properties, const std::string& reservedName,
                               const std::string& nameHint) {
        std::string& name = classes_[properties];
        if (name.empty() || !reservedName.empty()) {
            name = reservedName.empty() ? reserveName(makeClassName(nameHint), models_.names) : reservedName;
            models_.classes.push_back({.name = name, .properties = std::move(properties)});
        }
        return name;
    }

    InferredModels& models_;
    std::map<std::vector<InferredProperty>, std::string> classes_;
};

} // namespace

void inferFromDictionaries(const SampleValues& roots, const std::string& rootName, InferredModels& models) {
    DictionaryInference(models).run(roots, rootName);
}

} // namespace carob::detail
