#include "SourceText.h"

#include <carob/Foundation/Object.h>
#include <carob/Foundation/Unicode.h>
#include <carob/Foundation/detail/ASCII.h>

#include <algorithm>

namespace carob::detail {

namespace {

constexpr std::string_view reservedWords =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char "
    "char8_t char16_t char32_t class"
    " co_await co_return co_yield compl concept const const_cast consteval constexpr "
    "constinit continue decltype"
    " default delete do double dynamic_cast else enum explicit export extern false "
    "float for friend goto if"
    " import inline int long module mutable namespace new noexcept not not_eq nullptr "
    "operator or or_eq private"
    " protected public register reinterpret_cast requires return short signed sizeof "
    "static static_assert"
    " static_cast struct switch template this thread_local throw true try typedef "
    "typeid typename typeof union"
    " unsigned using virtual void volatile wchar_t while xor xor_eq"
    " alloca assert errno i386 isset linux makedev offsetof setjmp stderr stdin stdout "
    "strdupa unix" // Macros.
    " carob load std ";

/// The members of Object, and the messages that the framework sends to a model.
constexpr std::string_view objectMemberNames =
    " accessInstanceVariablesDirectly awakeAfterDecoding className compare conformsToProtocol copy dealloc"
    " dictionaryWithValuesForKeys didChangeValueForKey doesNotRecognizeSelector forwardInvocation"
    " forwardingTargetForSelector getKeyedValue initialize isEqual isKindOfClass isMemberOfClass"
    " methodSignatureForSelector mutableArrayValueForKey mutableSetValueForKey nilValueForKey objectClass"
    " performSelector respondsToSelector self validateValueForKey valueForKey valueForKeyPath"
    " valueForUndefinedKey willChangeValueForKey ";

/// Classes of the layers that this program may not have linked.
constexpr std::string_view classesOfOtherLayers =
    " Application Document Notification UndoManager UserDefaults ";

bool isListed(std::string_view list, std::string_view word) {
    return list.contains(" " + std::string(word) + " ");
}

/// Concatenates the runs of ASCII letters and digits in `text`, and capitalizes each run.
std::string joinWords(std::string_view text) {
    constexpr std::size_t maxNameLength = 64;
    std::string name;
    bool startsWord = true;
    for (const char byte : text) {
        if (!isASCIIAlphanumeric(byte))
            startsWord = true;
        else if (name.size() < maxNameLength)
            name += std::exchange(startsWord, false) ? toUpperASCII(byte) : byte;
    }
    return name;
}

/// Whether `codePoint` is invisible, or could change how the surrounding source is displayed.
bool needsEscape(char32_t codePoint) {
    return codePoint < 0x20 || (codePoint >= 0x7F && codePoint <= 0xA0) ||
           (codePoint >= 0x2000 && codePoint < 0x2070) || (codePoint >= 0xD800 && codePoint < 0xE000) ||
           codePoint == 0x61C || codePoint == 0xFEFF;
}

} // namespace

std::string formatStringLiteral(std::string_view text) {
    std::string literal = "\"";
    for (std::size_t offset = 0; offset < text.size();) {
        const std::string_view bytes = text.substr(offset, sequenceSize(text[offset]));
        const char32_t codePoint = nextCodePoint(text, offset);
        if (!needsEscape(codePoint)) {
            const bool isTrigraph = codePoint == '?' && literal.ends_with('?');
            literal.append(codePoint == '"' || codePoint == '\\' || isTrigraph ? "\\" : "").append(bytes);
            continue;
        }
        for (const char byte : bytes) {
            literal += '\\';
            for (const unsigned shift : {6U, 3U, 0U})
                literal += static_cast<char>('0' + (static_cast<unsigned char>(byte) >> shift & 7U));
        }
    }
    return literal + '"';
}

bool isAvailableIdentifier(std::string_view name) {
    return !name.empty() && isASCIILetter(name.front()) && !isListed(reservedWords, name) &&
           std::ranges::all_of(name, [](char byte) { return byte == '_' || isASCIIAlphanumeric(byte); });
}

std::string makePropertyName(std::string_view key) {
    std::string name = joinWords(key);
    if (name.empty() || isASCIIDigit(name.front()) || name.starts_with("Carob"))
        return "field" + name;
    // `URLString` becomes `urlString`.
    for (std::size_t i = 0; i < name.size() && isASCIIUpper(name[i]); ++i)
        if (i == 0 || !isASCIILower(name[i + 1]))
            name[i] = toLowerASCII(name[i]);
    return isAvailableIdentifier(name) && !isListed(objectMemberNames, name) ? name : name + "Value";
}

std::string makeClassName(std::string_view nameHint) {
    std::string name = joinWords(nameHint);
    if (name.empty() || isASCIIDigit(name.front()) || name.starts_with("Carob"))
        name.insert(0, "Item");
    const bool mayBeMacro = std::ranges::none_of(name, isASCIILower);
    const bool isUsed = isListed(classesOfOtherLayers, name) || name == "Instance" ||
                        std::ranges::count(Class::all(), name, &Class::name) != 0;
    return mayBeMacro || isUsed ? name + "Model" : name;
}

std::string singularize(std::string_view name) {
    const auto removeSuffix = [&](std::size_t count) {
        return std::string(name.substr(0, name.size() - count));
    };
    if (name.ends_with("hildren"))
        return removeSuffix(3);
    if (name.ends_with("ies"))
        return removeSuffix(3) + 'y';
    if (name.ends_with("sses") || name.ends_with("xes") || name.ends_with("ches") || name.ends_with("tuses"))
        return removeSuffix(2);
    const bool isPlural =
        name.ends_with('s') && !name.ends_with("ss") && !name.ends_with("us") && name.size() > 1;
    return isPlural ? removeSuffix(1) : std::string(name) + "Item";
}

std::string reserveName(const std::string& name, std::set<std::string>& usedNames) {
    std::string reservedName = name;
    // After suffix 9, continue from the number of used names, which is almost always available.
    for (std::size_t number = 2; !usedNames.insert(reservedName).second;
         number = number == 9 ? std::max(usedNames.size(), number + 1) : number + 1)
        reservedName = name + std::to_string(number);
    return reservedName;
}

} // namespace carob::detail
