#include <carob/Runtime/MethodSignature.h>

#include <carob/Runtime/Error.h>

#include <algorithm>
#include <format>
#include <map>
#include <mutex>

namespace carob {

namespace {

const Type* findTypeForLetter(char letter) noexcept {
    switch (letter) {
    case 'v': return &typeOf<void>();
    case 'B': return &typeOf<bool>();
    case 'c': return &typeOf<std::int8_t>();
    case 'C': return &typeOf<std::uint8_t>();
    case 's': return &typeOf<std::int16_t>();
    case 'S': return &typeOf<std::uint16_t>();
    case 'i':
    case 'l': return &typeOf<std::int32_t>();
    case 'I':
    case 'L': return &typeOf<std::uint32_t>();
    case 'q': return &typeOf<std::int64_t>();
    case 'Q': return &typeOf<std::uint64_t>();
    case 'f': return &typeOf<float>();
    case 'd': return &typeOf<double>();
    case '*': return &typeOf<std::string>();
    case '@': return &typeOf<Id>();
    case '#': return &typeOf<Class>();
    case ':': return &typeOf<Selector>();
    default: return nullptr;
    }
}

/// Returns the result type, followed by the argument types.
std::vector<const Type*> parseTypeEncoding(std::string_view encoding) {
    const auto fail = [&](ErrorCode code, std::size_t offset, std::string_view message) {
        throw Error(code, std::format("in the type encoding '{}': {}", encoding, message),
                    {.offset = offset});
    };
    std::vector<const Type*> types;
    for (std::size_t at = 0; at < encoding.size(); ++at) {
        const char letter = encoding[at];
        if (std::string_view("rnNoORVA0123456789").contains(letter))
            continue;
        const Type* type = findTypeForLetter(letter);
        if (!type && std::string_view("{[(^?btTDj").contains(letter))
            fail(ErrorCode::unsupported, at,
                 "this encoding does not identify a single C++ type; use MethodSignature::of");
        if (!type || (letter == 'v' && !types.empty()))
            fail(ErrorCode::syntax, at, "expected a type");
        if ((types.size() == 1 && letter != '@' && letter != '#') || (types.size() == 2 && letter != ':'))
            fail(ErrorCode::syntax, at, "the result must be followed by '@:'");
        types.push_back(type);
    }
    if (types.size() < 3)
        fail(ErrorCode::syntax, encoding.size(), "expected a result followed by '@:'");
    types.erase(types.begin() + 1, types.begin() + 3);
    return types;
}

} // namespace

MethodSignature MethodSignature::fromEncoding(std::string_view encoding) {
    static auto* signatures = new std::map<std::vector<const Type*>, detail::Signature>;
    static std::mutex mutex;
    std::vector<const Type*> types = parseTypeEncoding(encoding);
    const std::lock_guard guard(mutex);
    const auto [entry, isNew] = signatures->try_emplace(std::move(types));
    if (isNew)
        entry->second = {entry->first.front(), std::span(entry->first).subspan(1), nullptr, nullptr};
    return MethodSignature(&entry->second);
}

const detail::Signature& MethodSignature::data() const {
    if (!signature_)
        throw Error(ErrorCode::nilValue, "the method signature is nil");
    return *signature_;
}

std::string MethodSignature::encoding() const {
    std::string text = resultType().encoding() + "@:";
    for (const Type* type : argumentTypes())
        text += type->encoding();
    return text;
}

std::string MethodSignature::description() const {
    std::string arguments;
    for (const Type* type : argumentTypes())
        arguments += (arguments.empty() ? "" : ", ") + type->name();
    return std::format("{}({})", resultType().name(), arguments);
}

bool MethodSignature::operator==(const MethodSignature& other) const noexcept {
    if (signature_ == other.signature_ || !signature_ || !other.signature_)
        return signature_ == other.signature_;
    return *signature_->result == *other.signature_->result &&
           std::ranges::equal(signature_->arguments, other.signature_->arguments,
                              [](const Type* a, const Type* b) { return *a == *b; });
}

} // namespace carob
