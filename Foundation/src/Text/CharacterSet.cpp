#include "CharacterSpans.h"
#include "Support/ICU.h"
#include "Support/URLCharacters.h"
#include "Support/ValueClass.h"

#include <carob/Foundation/Data.h>

#include <unicode/uniset.h>

#include <algorithm>
#include <array>
#include <format>
#include <utility>

namespace carob {
namespace detail {

struct CharacterSetFields {
    /// Frozen, so that it is fast and thread-safe. Null for the empty set.
    std::shared_ptr<const icu::UnicodeSet> members = {};
    int predefinedIdentifier = 0;

    /// ICU reads a lone surrogate in UTF-8 as U+FFFD, which is correct if the set has both or neither.
    bool supportsICUSpans = false;

    /// For each byte that starts a sequence, the Membership that all of its code points share, or
    /// `mixedMembership`. A span of such bytes is measured without a call to ICU.
    std::array<std::uint8_t, 256> leadByteMemberships = {};
};

} // namespace detail

CAROB_VALUE_CLASS_AS(CharacterSet, "CarobCharacterSet", CharacterSetFields);
CAROB_VALUE_FROM(CharacterSet);

namespace {

constexpr char32_t maxCodePoint = 0x10FFFF;
constexpr std::size_t planeBitmapSize = 8192;
constexpr unsigned planeShift = 16;
constexpr std::uint8_t mixedMembership = 2;

/// Core Foundation's numbers, which archives store.
enum class PredefinedSet : std::uint8_t {
    control = 1,
    whitespace,
    whitespaceAndNewline,
    decimalDigit,
    letter,
    lowercaseLetter,
    uppercaseLetter,
    nonBase,
    decomposable,
    alphanumeric,
    punctuation,
    illegal,
    capitalizedLetter,
    symbol,
    newline,
};

const detail::CharacterSetFields& getSetFields(const CharacterSet& set) noexcept {
    return detail::getPayload<detail::CharacterSetObject>(set);
}

const icu::UnicodeSet& getICUSet(const CharacterSet& set) noexcept {
    if (!set.empty()) [[likely]]
        return *detail::getValueStorage<detail::CharacterSetObject>(set.word()).payload.members;
    static const icu::UnicodeSet emptySet;
    return emptySet;
}

/// Copies only the members of `source`, so that the result keeps no pattern text.
std::shared_ptr<icu::UnicodeSet> copyMembers(const icu::UnicodeSet& source) {
    auto members = std::make_shared<icu::UnicodeSet>();
    members->addAll(source);
    return members;
}

std::array<std::uint8_t, 256> computeLeadByteMemberships(const icu::UnicodeSet& members) {
    std::array<std::uint8_t, 256> memberships;
    memberships.fill(mixedMembership);
    const auto classifyLeads = [&](int firstLead, int leadCount, int codePointsPerLead) {
        for (int index = 0; index < leadCount; ++index) {
            const UChar32 first = index * codePointsPerLead;
            const UChar32 last = first + codePointsPerLead - 1;
            if (const bool isMember = members.contains(first) != 0;
                first == last ||
                (isMember ? members.contains(first, last) : members.containsNone(first, last)))
                memberships[static_cast<std::size_t>(firstLead + index)] = isMember ? 1 : 0;
        }
    };
    classifyLeads(0, 0x80, 1);
    classifyLeads(0xC0, 0x20, 0x40);
    classifyLeads(0xE0, 0x10, 0x1000);
    return memberships;
}

CharacterSet makeCharacterSet(std::shared_ptr<icu::UnicodeSet> members, int predefinedIdentifier = 0) {
    if (members->freeze()->isBogus())
        throw std::bad_alloc();
    if (members->isEmpty())
        return {};
    const bool supportsICUSpans =
        members->contains(0xFFFD) ? members->contains(0xD800, 0xDFFF) : members->containsNone(0xD800, 0xDFFF);
    detail::CharacterSetFields fields{std::move(members), predefinedIdentifier, supportsICUSpans};
    fields.leadByteMemberships = computeLeadByteMemberships(*fields.members);
    return CharacterSet::from(make<detail::CharacterSetObject>(std::move(fields)));
}

CharacterSet parseSetPattern(const icu::UnicodeString& pattern, int predefinedIdentifier = 0) {
    UErrorCode status = U_ZERO_ERROR;
    const icu::UnicodeSet parsed(pattern, status);
    if (U_FAILURE(status) || parsed.hasStrings())
        throw Error(ErrorCode::syntax,
                    std::format("expected a set of code points such as \"[a-z_]\", found \"{:.60}\"",
                                detail::fromICU(pattern).utf8()));
    return makeCharacterSet(copyMembers(parsed), predefinedIdentifier);
}

template <PredefinedSet Identifier> const CharacterSet& getPredefinedSet(const char16_t* pattern) {
    static const CharacterSet set = parseSetPattern(pattern, static_cast<int>(Identifier));
    return set;
}

template <const std::string_view& Allowed> const CharacterSet& getURLSet() {
    static const CharacterSet set = parseSetPattern(u"[A-Za-z0-9._~\\-]") | CharacterSet(Allowed);
    return set;
}

using SetOperation = icu::UnicodeSet& (icu::UnicodeSet::*)(const icu::UnicodeSet&);

CharacterSet combineSets(const CharacterSet& a, SetOperation operation, const CharacterSet& b) {
    auto members = copyMembers(getICUSet(a));
    (*members.*operation)(getICUSet(b));
    return makeCharacterSet(std::move(members));
}

USetSpanCondition toSpanCondition(detail::Membership membership) noexcept {
    return membership == detail::Membership::members ? USET_SPAN_SIMPLE : USET_SPAN_NOT_CONTAINED;
}

[[gnu::noinline]] std::size_t measurePrefixSlowPath(std::string_view text, const CharacterSet& set,
                                                    detail::Membership membership) noexcept {
    if (!set.empty() &&
        detail::getValueStorage<detail::CharacterSetObject>(set.word()).payload.supportsICUSpans) [[likely]]
        return static_cast<std::size_t>(getICUSet(set).spanUTF8(
            text.data(), static_cast<std::int32_t>(text.size()), toSpanCondition(membership)));
    std::size_t offset = 0;
    for (std::size_t next = 0; offset < text.size(); offset = next)
        if (set.contains(detail::nextCodePoint(text, next)) != (membership == detail::Membership::members))
            break;
    return offset;
}

[[gnu::noinline]] std::size_t findSuffixOffsetSlowPath(std::string_view text, const CharacterSet& set,
                                                       detail::Membership membership) noexcept {
    if (getSetFields(set).supportsICUSpans) [[likely]]
        return static_cast<std::size_t>(getICUSet(set).spanBackUTF8(
            text.data(), static_cast<std::int32_t>(text.size()), toSpanCondition(membership)));
    std::size_t end = text.size();
    while (end > 0) {
        const std::size_t start = detail::findPreviousCodePoint(text, end);
        if (std::size_t offset = start;
            set.contains(detail::nextCodePoint(text, offset)) != (membership == detail::Membership::members))
            break;
        end = start;
    }
    return end;
}

} // namespace

CharacterSet::CharacterSet(const String& characters) {
    std::vector<CodePointRange> ranges;
    for (const char32_t codePoint : characters.codePoints())
        ranges.push_back({codePoint, codePoint});
    *this = fromRanges(std::move(ranges));
}

CharacterSet CharacterSet::fromRange(char32_t first, char32_t last) {
    return fromRanges({{first, last}});
}

CharacterSet CharacterSet::fromRanges(std::vector<CodePointRange> ranges) {
    // ICU appends a range in constant time, but inserts one in linear time.
    std::ranges::sort(ranges, {}, &CodePointRange::first);
    auto members = std::make_shared<icu::UnicodeSet>();
    char32_t nextNonMember = 0;
    for (const auto [first, last] : ranges) {
        if (first > last || last > maxCodePoint)
            throw Error(
                ErrorCode::invalidArgument,
                std::format("U+{:04X} to U+{:04X} is not an ascending range of code points up to U+10FFFF",
                            std::uint32_t{first}, std::uint32_t{last}));
        if (last >= nextNonMember) {
            members->add(static_cast<UChar32>(std::max(first, nextNonMember)), static_cast<UChar32>(last));
            nextNonMember = last + 1;
        }
    }
    return makeCharacterSet(std::move(members));
}

CharacterSet CharacterSet::fromPattern(const String& pattern) {
    return parseSetPattern(detail::toICU(pattern.utf8()));
}

CharacterSet CharacterSet::fromBitmapRepresentation(const Data& bitmap) {
    std::vector<CodePointRange> ranges;
    std::string_view remaining = bitmap.view();
    for (char32_t plane = 0; !remaining.empty();) {
        const std::string_view planeBits = remaining.substr(0, planeBitmapSize); // Missing bytes are zero.
        for (std::size_t bit = 0; bit < planeBits.size() * 8; ++bit) {
            if ((static_cast<unsigned char>(planeBits[bit / 8]) >> bit % 8 & 1U) == 0)
                continue;
            const auto codePoint = static_cast<char32_t>(plane << planeShift | bit);
            if (!ranges.empty() && ranges.back().last + 1 == codePoint)
                ranges.back().last = codePoint;
            else
                ranges.push_back({codePoint, codePoint});
        }
        remaining.remove_prefix(planeBits.size());
        if (remaining.empty())
            break;
        const char32_t nextPlane = static_cast<unsigned char>(remaining.front());
        if (nextPlane <= plane || nextPlane > maxCodePoint >> planeShift)
            throw Error(
                ErrorCode::syntax,
                std::format(
                    "the bitmap has plane number {} after plane {}; expected ascending numbers up to 16",
                    std::uint32_t{nextPlane}, std::uint32_t{plane}),
                {.offset = bitmap.size() - remaining.size()});
        plane = nextPlane;
        remaining.remove_prefix(1);
    }
    return fromRanges(std::move(ranges));
}

Data CharacterSet::bitmapRepresentation() const {
    std::string bitmap(planeBitmapSize, '\0');
    char32_t plane = 0;
    for (const auto [first, last] : ranges())
        for (char32_t codePoint = first; codePoint <= last; ++codePoint) {
            if (codePoint >> planeShift != plane) {
                plane = codePoint >> planeShift;
                bitmap.append(1, static_cast<char>(plane)).append(planeBitmapSize, '\0');
            }
            char& byte = bitmap[bitmap.size() - planeBitmapSize + (codePoint & 0xFFFFU) / 8];
            byte = static_cast<char>(static_cast<unsigned char>(byte) | 1U << codePoint % 8);
        }
    return Data::adopt(std::move(bitmap));
}

const CharacterSet& CharacterSet::controlCharacters() {
    return getPredefinedSet<PredefinedSet::control>(u"[[:Cc:][:Cf:]]");
}
// The white space sets list their members, because a property pattern makes ICU scan every code point.
const CharacterSet& CharacterSet::whitespaces() {
    return getPredefinedSet<PredefinedSet::whitespace>(
        uR"([\t\x20\xA0\u1680\u2000-\u200B\u202F\u205F\u3000])");
}
const CharacterSet& CharacterSet::newlines() {
    return getPredefinedSet<PredefinedSet::newline>(uR"([\n-\r\x85\u2028\u2029])");
}
const CharacterSet& CharacterSet::whitespacesAndNewlines() {
    static const CharacterSet set = makeCharacterSet(copyMembers(getICUSet(whitespaces() | newlines())),
                                                     static_cast<int>(PredefinedSet::whitespaceAndNewline));
    return set;
}
const CharacterSet& CharacterSet::decimalDigits() {
    return getPredefinedSet<PredefinedSet::decimalDigit>(u"[:Nd:]");
}
const CharacterSet& CharacterSet::letters() {
    return getPredefinedSet<PredefinedSet::letter>(u"[[:L:][:M:]]");
}
const CharacterSet& CharacterSet::lowercaseLetters() {
    return getPredefinedSet<PredefinedSet::lowercaseLetter>(u"[:Ll:]");
}
const CharacterSet& CharacterSet::uppercaseLetters() {
    return getPredefinedSet<PredefinedSet::uppercaseLetter>(u"[[:Lu:][:Lt:]]");
}
const CharacterSet& CharacterSet::capitalizedLetters() {
    return getPredefinedSet<PredefinedSet::capitalizedLetter>(u"[:Lt:]");
}
const CharacterSet& CharacterSet::nonBaseCharacters() {
    return getPredefinedSet<PredefinedSet::nonBase>(u"[:M:]");
}
const CharacterSet& CharacterSet::alphanumerics() {
    return getPredefinedSet<PredefinedSet::alphanumeric>(u"[[:L:][:M:][:N:]]");
}
const CharacterSet& CharacterSet::decomposables() {
    return getPredefinedSet<PredefinedSet::decomposable>(u"[:NFD_Quick_Check=No:]");
}
const CharacterSet& CharacterSet::illegalCharacters() {
    return getPredefinedSet<PredefinedSet::illegal>(u"[:Cn:]");
}
const CharacterSet& CharacterSet::punctuationCharacters() {
    return getPredefinedSet<PredefinedSet::punctuation>(u"[:P:]");
}
const CharacterSet& CharacterSet::symbols() {
    return getPredefinedSet<PredefinedSet::symbol>(u"[:S:]");
}

const CharacterSet& CharacterSet::urlUserAllowed() {
    return getURLSet<detail::urlCharacters::userInfo>();
}
const CharacterSet& CharacterSet::urlPasswordAllowed() {
    return urlUserAllowed();
}
const CharacterSet& CharacterSet::urlHostAllowed() {
    return getURLSet<detail::urlCharacters::host>();
}
const CharacterSet& CharacterSet::urlPathAllowed() {
    return getURLSet<detail::urlCharacters::path>();
}
const CharacterSet& CharacterSet::urlQueryAllowed() {
    return getURLSet<detail::urlCharacters::query>();
}
const CharacterSet& CharacterSet::urlFragmentAllowed() {
    return urlQueryAllowed();
}

bool CharacterSet::contains(char32_t codePoint) const noexcept {
    return codePoint <= maxCodePoint && getICUSet(*this).contains(static_cast<UChar32>(codePoint));
}

bool CharacterSet::containsAll(const String& text) const noexcept {
    return detail::measurePrefix(text.utf8(), *this, detail::Membership::members) == text.utf8().size();
}

std::size_t CharacterSet::size() const noexcept {
    return static_cast<std::size_t>(getICUSet(*this).size());
}

std::vector<CharacterSet::CodePointRange> CharacterSet::ranges() const {
    const icu::UnicodeSet& members = getICUSet(*this);
    std::vector<CodePointRange> result;
    result.reserve(static_cast<std::size_t>(members.getRangeCount()));
    for (std::int32_t index = 0; index < members.getRangeCount(); ++index)
        result.push_back({static_cast<char32_t>(members.getRangeStart(index)),
                          static_cast<char32_t>(members.getRangeEnd(index))});
    return result;
}

bool CharacterSet::isSupersetOf(const CharacterSet& other) const {
    return getICUSet(*this).containsAll(getICUSet(other));
}

CharacterSet CharacterSet::inverted() const {
    auto members = copyMembers(getICUSet(*this));
    members->complement();
    return makeCharacterSet(std::move(members), -getSetFields(*this).predefinedIdentifier);
}

CharacterSet CharacterSet::operator|(const CharacterSet& other) const {
    return combineSets(*this, &icu::UnicodeSet::addAll, other);
}
CharacterSet CharacterSet::operator&(const CharacterSet& other) const {
    return combineSets(*this, &icu::UnicodeSet::retainAll, other);
}
CharacterSet CharacterSet::operator-(const CharacterSet& other) const {
    return combineSets(*this, &icu::UnicodeSet::removeAll, other);
}
CharacterSet CharacterSet::operator^(const CharacterSet& other) const {
    return combineSets(*this, &icu::UnicodeSet::complementAll, other);
}

std::string CharacterSet::description() const {
    icu::UnicodeString pattern;
    return detail::fromUTF16(detail::getUnits(getICUSet(*this).toPattern(pattern, true)));
}

std::size_t CharacterSet::hash() const noexcept {
    return detail::hashWord(static_cast<std::uint32_t>(getICUSet(*this).hashCode()));
}

bool CharacterSet::operator==(const CharacterSet& other) const noexcept {
    return word() == other.word() || getICUSet(*this) == getICUSet(other);
}

const CharacterSet* detail::findPredefinedCharacterSet(std::int64_t identifier) {
    using C = CharacterSet;
    // In the order of PredefinedSet.
    constexpr std::array getters{C::controlCharacters,
                                 C::whitespaces,
                                 C::whitespacesAndNewlines,
                                 C::decimalDigits,
                                 C::letters,
                                 C::lowercaseLetters,
                                 C::uppercaseLetters,
                                 C::nonBaseCharacters,
                                 C::decomposables,
                                 C::alphanumerics,
                                 C::punctuationCharacters,
                                 C::illegalCharacters,
                                 C::capitalizedLetters,
                                 C::symbols,
                                 C::newlines};
    return identifier >= 1 && identifier <= std::ssize(getters)
               ? &getters.at(static_cast<std::size_t>(identifier - 1))()
               : nullptr;
}

int detail::getPredefinedIdentifier(const CharacterSet& set) noexcept {
    return getSetFields(set).predefinedIdentifier;
}

Id detail::duplicateCharacterSet(const CharacterSet& set) {
    return make<CharacterSetObject>(getSetFields(set), set.empty() ? emptyCharacterSetWord : 0);
}

std::size_t detail::measurePrefix(std::string_view text, const CharacterSet& set,
                                  Membership membership) noexcept {
    std::size_t offset = 0;
    if (!set.empty()) [[likely]] {
        const auto& memberships = getValueStorage<CharacterSetObject>(set.word()).payload.leadByteMemberships;
        // Advancing by one byte keeps the next load independent of this one.
        for (; offset < text.size(); ++offset) {
            const std::uint8_t shared = memberships[static_cast<unsigned char>(text[offset])];
            if (shared == std::to_underlying(membership) || isContinuationByte(text[offset]))
                continue;
            if (shared != mixedMembership)
                return offset;
            break;
        }
    }
    return offset == text.size() ? offset
                                 : offset + measurePrefixSlowPath(text.substr(offset), set, membership);
}

std::size_t detail::findSuffixOffset(std::string_view text, const CharacterSet& set,
                                     Membership membership) noexcept {
    if (!set.empty()) [[likely]] {
        const auto& memberships = getValueStorage<CharacterSetObject>(set.word()).payload.leadByteMemberships;
        for (; !text.empty() && sequenceSize(text.back()) == 1; text.remove_suffix(1))
            if (memberships[static_cast<unsigned char>(text.back())] != std::to_underlying(membership))
                return text.size();
    }
    return findSuffixOffsetSlowPath(text, set, membership);
}

} // namespace carob
