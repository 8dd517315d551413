#include "StringIndex.h"
#include "Support/ValueClass.h"
#include "Support/WordScanning.h"

#include <carob/Foundation/Data.h>
#include <carob/Runtime/detail/Assert.h>

#include <algorithm>
#include <format>
#include <memory>

namespace carob {
namespace detail {
namespace {

constexpr std::size_t maxStringSize = INT32_MAX;

[[noreturn, gnu::noinline]] void throwStringTooLong(std::size_t size) {
    throw Error(ErrorCode::limitExceeded,
                std::format("a string must be smaller than 2 GiB, found {} bytes", size));
}

[[noreturn, gnu::noinline]] void throwNullText() {
    throw Error(ErrorCode::nilValue, "expected text, found a null pointer");
}

inline std::string_view requireNonNullText(const char* text) {
    if (!text) [[unlikely]]
        throwNullText();
    return text;
}

inline void requireStringSize(std::size_t size) {
    if (size > maxStringSize) [[unlikely]]
        throwStringTooLong(size);
}

inline Word storeText(std::string_view text, std::size_t length, std::size_t capacity) {
    return Id(makeWithExtraBytes<StringObject>(capacity, text, length)).leakWord();
}

[[gnu::noinline]] Word makeNonASCIIWord(std::string_view text, bool isValidated) {
    if (!isValidated)
        requireUTF8(text);
    return text.size() <= shortStringCapacity ? encodeShortString(text)
                                              : storeText(text, utf16Length(text), text.size());
}

inline Word makeStringWord(std::string_view text, bool isValidated) {
    if (text.size() <= shortStringCapacity) {
        const Word word = encodeShortString(text);
        return isValidated || (word & highBits) == 0 ? word : makeNonASCIIWord(text, isValidated);
    }
    requireStringSize(text.size());
    return areAllBytesASCII(text) ? storeText(text, text.size(), text.size())
                                  : makeNonASCIIWord(text, isValidated);
}

[[gnu::noinline]] Id boxNonASCIIBytes(std::string_view bytes) {
    return findInvalidUTF8(bytes) ? Id(Data(bytes)) : Id(Adopt{}, makeNonASCIIWord(bytes, true));
}

} // namespace

[[gnu::flatten]] Id boxStdString(std::string_view bytes) {
    if (bytes.size() <= shortStringCapacity) {
        const Word word = encodeShortString(bytes);
        return (word & highBits) == 0 ? Id(Adopt{}, word) : boxNonASCIIBytes(bytes);
    }
    requireStringSize(bytes.size());
    return areAllBytesASCII(bytes) ? Id(Adopt{}, storeText(bytes, bytes.size(), bytes.size()))
                                   : boxNonASCIIBytes(bytes);
}

[[gnu::flatten]] String makeString(std::string_view text, std::size_t length) {
    CAROB_ASSERT(text.size() <= maxStringSize && length == utf16Length(text));
    return {Adopt{}, text.size() <= shortStringCapacity ? encodeShortString(text)
                                                        : storeText(text, length, text.size())};
}

String copyInChunks(std::string_view text, std::size_t chunkSize,
                    FunctionRef<void(std::string_view)> didCopy) {
    requireStringSize(text.size());
    auto storage = makeWithExtraBytes<StringObject>(text.size(), text.size(), utf16Length(text));
    for (std::size_t at = 0; at < text.size(); at += chunkSize) {
        text.copy(reinterpret_cast<char*>(storage.get() + 1) + at, chunkSize, at);
        didCopy(text.substr(at, chunkSize));
    }
    return {Adopt{}, Id(std::move(storage)).leakWord()};
}

CAROB_DEFINE_CLASS(StringObject, "String");
CAROB_DEFINE_CLASS(MutableStringObject, "MutableString");

[[gnu::noinline]] void StringObject::deleteIndex() noexcept {
    delete head_.index.load(std::memory_order_relaxed);
}

[[gnu::noinline]] std::size_t StringObject::computeHash() const noexcept {
    const std::size_t value = hashText(bytes());
    head_.hash.store(value, std::memory_order_relaxed);
    return value;
}

std::string StringObject::descriptionBody() const {
    return String::from(this).str();
}
bool StringObject::isEqualBody(const Id& other) const {
    return isString(other.word()) && areStringsEqual(Id(this), other);
}
std::size_t StringObject::hashBody() const {
    return hashString(Id(this));
}
Id StringObject::copyBody() const {
    return String::from(this);
}
int StringObject::compareBody(const Id& other) const {
    return compareValueToObject(String::from(this), other);
}
std::size_t StringObject::lengthBody() const {
    return String::from(this).length();
}
String StringObject::uppercaseStringBody() const {
    return String::from(this).uppercased();
}
String StringObject::lowercaseStringBody() const {
    return String::from(this).lowercased();
}
Id MutableStringObject::mutableCopyBody() const {
    return MutableString(contents_);
}
void MutableStringObject::appendStringBody(const String& text) {
    replace({contents_.length(), 0}, text);
}
void MutableStringObject::setStringBody(const String& text) {
    assign(text);
}

void MutableStringObject::assign(String text) noexcept {
    contents_ = std::move(text);
    capacity_ = 0;
}

void MutableStringObject::replace(Range range, const String& replacement) {
    const std::size_t length = contents_.length();
    requireWithin(range, length);
    const std::string_view text = contents_.utf8();
    if (text.size() == length)
        return splice(range, range, replacement);
    if (range.location == length &&
        !replacement.utf8().starts_with('\xED')) // It does not start with a surrogate.
        return splice(range, {text.size(), 0}, replacement);

    // An edit can split or join a surrogate pair, so the range is extended over adjacent surrogates.
    String extendedReplacement = replacement;
    if (range.location > 0 && isHighSurrogate(contents_[range.location - 1])) {
        range = {range.location - 1, range.length + 1};
        extendedReplacement = contents_.substring({range.location, 1}) + extendedReplacement;
    }
    if (range.end() < length && isLowSurrogate(contents_[range.end()])) {
        extendedReplacement = extendedReplacement + contents_.substring({range.end(), 1});
        ++range.length;
    }
    const std::size_t start = StringIndex::locate(contents_, range.location).offset;
    const std::size_t end = StringIndex::locate(contents_, range.end()).offset;
    splice(range, {start, end - start}, extendedReplacement);
}

void MutableStringObject::splice(Range units, Range bytes, const String& replacement) {
    const std::string_view text = contents_.utf8();
    const std::string_view inserted = replacement.utf8();
    const std::size_t size = text.size() - bytes.length + inserted.size();
    const std::size_t length = contents_.length() - units.length + replacement.length();
    requireStringSize(size);
    if (size <= shortStringCapacity ||
        size < std::max(text.size(), capacity_) / 4) // Frees a mostly unused buffer.
        return assign(
            String::fromValidUTF8(std::string(text).replace(bytes.location, bytes.length, inserted)));

    if (std::max(size, text.size()) > capacity_ || !Header::isUnique(*toInstance(contents_.word()))) {
        const std::size_t capacity = std::max(size + size / 2, text.size());
        contents_ = String(Adopt{}, storeText(text, contents_.length(), capacity));
        capacity_ = capacity;
    }
    CAROB_ASSERT(size <= capacity_ && bytes.end() <= text.size());
    StringHead& storage = getValueStorage<StringObject>(contents_.word()).head_;
    StringIndex* index = storage.index.load(std::memory_order_relaxed);
    if (index)
        index->resize(length);
    const bool shiftsSuffix = size != storage.size || length != storage.units;

    char* at = reinterpret_cast<char*>(&storage + 1) + bytes.location;
    if (size != storage.size)
        std::memmove(at + inserted.size(), at + bytes.length, storage.size - bytes.end());
    inserted.copy(at, inserted.size());
    storage.size = static_cast<std::uint32_t>(size);
    storage.units = static_cast<std::uint32_t>(length);
    storage.hash.store(0, std::memory_order_relaxed);
    if (index)
        index->refresh(storage.bytes(), bytes.location, units.location, shiftsSuffix ? length : units.end());
}

} // namespace detail

[[gnu::flatten]] String::String(std::string_view utf8)
    : ImmutableHandle(detail::Adopt{}, detail::makeStringWord(utf8, false)) {}

[[gnu::flatten]] String::String(const char* utf8)
    : ImmutableHandle(detail::Adopt{}, detail::makeStringWord(detail::requireNonNullText(utf8), false)) {}

String::String(const MutableString& text) noexcept
    : String(detail::getValueStorage<detail::MutableStringObject>(text.word()).contents()) {}

[[gnu::flatten]] String String::fromValidUTF8(std::string_view text) {
    return {detail::Adopt{}, detail::makeStringWord(text, true)};
}

Class String::classObject() {
    return Class::of<detail::StringObject>();
}

String String::from(const Id& object) {
    if (!detail::isString(object.word()))
        detail::throwNotAValue(object, "String");
    const std::string_view text = detail::stringBytes(object);
    if (text.size() <= detail::shortStringCapacity)
        return {detail::Adopt{}, detail::encodeShortString(text)};
    return {detail::Adopt{}, Id(detail::stringContents(object)).leakWord()};
}

MutableString::MutableString() : MutableHandle(Id(make<detail::MutableStringObject>())) {}
MutableString::MutableString(const String& text)
    : MutableHandle(Id(make<detail::MutableStringObject>(text))) {}

void MutableString::assign(const String& text) const {
    detail::getValueStorage<detail::MutableStringObject>(word()).assign(text);
}
void MutableString::append(const String& text) const {
    replace({length(), 0}, text);
}
void MutableString::replace(Range range, const String& replacement) const {
    detail::getValueStorage<detail::MutableStringObject>(word()).replace(range, replacement);
}

Class MutableString::classObject() {
    return Class::of<detail::MutableStringObject>();
}

MutableString MutableString::from(const Id& object) {
    if (!detail::isMutableString(object.word()))
        detail::throwNotAValue(object, "MutableString");
    return {detail::Adopt{}, Id(object).leakWord()};
}

std::size_t BasicString::hash() const noexcept {
    return detail::hashString(*this);
}

} // namespace carob
