#include "OptionValues.h"

#include "Defaults/DefaultsConversion.h"

#include <carob/Archiving/JSON.h>
#include <carob/Foundation.h>

#include <ranges>

namespace carob::detail {
namespace {

/// Returns the seconds in text such as `250ms`, `1.5h` or `30`.
Id parseDurationText(const std::string& text) {
    constexpr std::pair<std::string_view, std::string_view> units[]{
        {"ns", "1e-9"}, {"us", "1e-6"}, {"ms", "1e-3"}, {"s", "1"}, {"min", "60"},
        {"m", "60"},    {"h", "3600"},  {"d", "86400"}, {"", "1"}};
    const auto& [suffix, seconds] =
        *std::ranges::find_if(units, [&](const auto& unit) { return text.ends_with(unit.first); });
    try {
        return Decimal::parse(text.substr(0, text.size() - suffix.size())) * Decimal::parse(seconds);
    } catch (const Error&) {
        throw Error(
            ErrorCode::invalidArgument,
            std::format("invalid duration {:?}; expected a value such as 250ms, 30s, 5m, 2h or 1d", text));
    }
}

bool isWrittenAsJSON(const Type& type) {
    if (type.kind != TypeKind::object)
        return (type.kind == TypeKind::record && type.form != TypeForm::variant) ||
               isRepeatableOptionType(type);
    const Class declaredClass = type.object->declaredClass();
    return declaredClass &&
           (!declaredClass.ivars().empty() || declaredClass.isSubclassOf(Array::classObject()) ||
            declaredClass.isSubclassOf(Dictionary::classObject()));
}

Id parseOptionText(const Id& value, const Type& declaredType);

Id parseOptionEntries(const Id& value, const Type& type) {
    const MutableDictionary entries;
    if (value.is<Dictionary>())
        for (const auto& [key, element] : value.as<Dictionary>())
            entries.set(key, parseOptionText(element, *type.element));
    else
        for (const std::string& entry : value.as<std::vector<std::string>>()) {
            const std::size_t equalsIndex = entry.find('=');
            if (equalsIndex == entry.npos)
                throw Error(ErrorCode::invalidArgument,
                            std::format("invalid entry {:?}; expected KEY=VALUE", entry));
            entries.set(entry.substr(0, equalsIndex),
                        parseOptionText(entry.substr(equalsIndex + 1), *type.element));
        }
    return entries;
}

/// Replaces the text in `value` that mapping would not convert to `declaredType`.
Id parseOptionText(const Id& value, const Type& declaredType) {
    const Type& type = unwrapOptionType(declaredType);
    if (type.kind == TypeKind::map && (value.is<Array>() || value.is<Dictionary>()))
        return parseOptionEntries(value, type);
    if (isRepeatableOptionType(type) && value.is<Array>()) {
        const MutableArray elements;
        for (const Id& element : value.as<Array>())
            elements.append(parseOptionText(element, *type.element));
        return elements;
    }
    if (!value.is<String>())
        return value;
    if (type.kind == TypeKind::duration)
        return parseDurationText(value.as<std::string>());
    const auto text = value.as<std::string>();
    return isWrittenAsJSON(type) || (type.form == TypeForm::variant && text.starts_with('{'))
               ? fromJSON<Id>(text)
               : value;
}

} // namespace

const Type& unwrapOptionType(const Type& type) noexcept {
    const bool isWrapper = type.kind == TypeKind::optional || type.kind == TypeKind::represented;
    return isWrapper ? unwrapOptionType(*type.element) : type;
}

bool isRepeatableOptionType(const Type& type) noexcept {
    const Type& unwrapped = unwrapOptionType(type);
    return unwrapped.kind == TypeKind::set || unwrapped.kind == TypeKind::map ||
           (unwrapped.kind == TypeKind::sequence && unwrapped.form != TypeForm::bytes);
}

AnyValue convertOptionValue(const Id& value, const Type& type) {
    AnyValue converted(type);
    convertDefaultsValue(parseOptionText(value, type), type, converted.get());
    return converted;
}

std::string formatOptionType(const Type& type) {
    if (type.form == TypeForm::path || type.form == TypeForm::calendarDate || type.form == TypeForm::bytes)
        return type.form == TypeForm::path ? "PATH" : type.form == TypeForm::bytes ? "BASE64" : "DATE";
    if (!type.cases.empty())
        return type.cases | std::views::transform(&NamedValue::name) | std::views::join_with('|') |
               std::ranges::to<std::string>();
    switch (type.kind) {
    case TypeKind::optional:
    case TypeKind::represented:
    case TypeKind::enumeration:
    case TypeKind::sequence:
    case TypeKind::set: return formatOptionType(*type.element);
    case TypeKind::map: return "KEY=" + formatOptionType(*type.element);
    case TypeKind::boolean: return "BOOLEAN";
    case TypeKind::signedInteger:
    case TypeKind::unsignedInteger: return "INTEGER";
    case TypeKind::floatingPoint: return "NUMBER";
    case TypeKind::duration: return "DURATION";
    case TypeKind::timePoint: return "DATE";
    default: break;
    }
    if (*type.info == typeid(URL))
        return "URL";
    return *type.info == typeid(Date) ? "DATE" : isWrittenAsJSON(type) ? "JSON" : "TEXT";
}

std::string formatOptionValue(const Id& value, const Type& declaredType) {
    const Type& type = unwrapOptionType(declaredType);
    if (value.isNil())
        return {};
    for (const NamedValue& namedCase : type.cases)
        if (isEqual(value, Id(namedCase.value)))
            return std::string(namedCase.name);
    if (type.kind == TypeKind::duration)
        return describe(value) + 's';
    if (!isRepeatableOptionType(type) || type.kind == TypeKind::map)
        return isWrittenAsJSON(type) ? "" : describe(value);
    std::string text;
    for (const Id& element : value.as<std::vector<Id>>())
        text += (text.empty() ? "" : ", ") + formatOptionValue(element, *type.element);
    return text;
}

} // namespace carob::detail
