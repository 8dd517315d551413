/// \file
/// Strings, the other values and the formatters. An item of text is a line, in one of three scripts.

#include "Prepared.h"

#include <carob/Foundation.h>

#include <unicode/brkiter.h>
#include <unicode/coll.h>
#include <unicode/normalizer2.h>
#include <unicode/regex.h>
#include <unicode/smpdtfmt.h>

#include <algorithm>
#include <format>
#include <map>

namespace survey {
namespace {

using namespace carob;
using icu::UnicodeString;

constexpr std::size_t manyLines = 100'000;
constexpr std::string_view sampleLines[]{"Students read-write x 42\n", "清华学生-读书写字 x 42\n",
                                         "Студенты читают-пишут x café 😀\n"};
constexpr CompareOptions anyCase{.ignoreCase = true};

thread_local UErrorCode icuStatus = U_ZERO_ERROR;

struct Text {
    explicit Text(std::size_t lines) {
        for (std::size_t i = 0; i < lines; ++i)
            bytes += sampleLines[i % 3];
        string = bytes;
        units = UnicodeString::fromUTF8(bytes);
    }
    std::string bytes;
    String string;
    UnicodeString units;
};

std::vector<std::string> splitPlain(std::string_view text, char separator) {
    std::vector<std::string> parts;
    for (std::size_t start = 0; start <= text.size(); start += parts.back().size() + 1)
        parts.emplace_back(text.substr(start, text.find(separator, start) - start));
    return parts;
}

std::string joinPlain(const std::vector<std::string>& parts, std::string_view separator) {
    std::string text = parts[0];
    for (std::size_t i = 1; i < parts.size(); ++i)
        text.append(separator).append(parts[i]);
    return text;
}

const Workload stringIndex("string_index", on<Text>([](const Text& in) {
                               const String text(in.bytes);
                               std::uint64_t sum = 0;
                               for (std::size_t front = 0, back = text.length(); back > 12; ++front, --back)
                                   sum += front % 16 != 0 ? text[front] + text[back - 1]
                                                          : text.substring({front, 12}).length();
                               return sum;
                           }),
                           "icu", on<Text>([](const Text& in) {
                               const UnicodeString text = UnicodeString::fromUTF8(in.bytes);
                               std::uint64_t sum = 0;
                               for (int front = 0, back = text.length(); back > 12; ++front, --back)
                                   sum += front % 16 != 0 ? text[front] + text[back - 1]
                                                          : UnicodeString(text, front, 12).length();
                               return sum;
                           }),
                           manyLines);

const Workload stringEdit("string_edit", on<std::size_t>([](std::size_t lines) {
                              const MutableString text;
                              std::uint64_t sum = 0;
                              for (std::size_t i = 0; i < lines; ++i) {
                                  text.append(sampleLines[i % 3]);
                                  sum += text[text.length() - 2];
                              }
                              for (const Range match : text.findAll("x"))
                                  text.replace(match, "y");
                              return sum + text.length() + text.contains("x");
                          }),
                          "icu", on<std::size_t>([](std::size_t lines) {
                              UnicodeString text;
                              std::uint64_t sum = 0;
                              for (std::size_t i = 0; i < lines; ++i) {
                                  text.append(UnicodeString::fromUTF8(sampleLines[i % 3]));
                                  sum += text[text.length() - 2];
                              }
                              for (int at = text.indexOf(u'x'); at >= 0; at = text.indexOf(u'x', at))
                                  text.replace(at, 1, u'y');
                              return sum + text.length() + (text.indexOf(u'x') >= 0);
                          }),
                          manyLines);

const Workload stringReplace("string_replace", on<Text>([](const Text& in) {
                                 const String text =
                                     String::join(in.string.replacingAll("x", "yz").split("-"), "--");
                                 return text.utf8().size() + text.lines().size() +
                                        in.string.trimmed(in.string.substringTo(90)).length();
                             }),
                             "plain", on<Text>([](const Text& in) {
                                 std::string replaced;
                                 for (const char byte : in.bytes)
                                     byte == 'x' ? replaced += "yz" : replaced += byte;
                                 const std::string text = joinPlain(splitPlain(replaced, '-'), "--");
                                 const std::size_t kept = in.bytes.find_first_not_of(in.bytes.substr(0, 120));
                                 return text.size() + splitPlain(text, '\n').size() - 1 +
                                        (kept != std::string::npos);
                             }),
                             manyLines);

const Workload stringCaseless(
    "string_caseless", on<Text>([](const Text& in) {
        const String upper = in.string.uppercased();
        std::size_t found = 0;
        for (auto match = upper.find("x", anyCase); match; match = upper.find("x", anyCase, match->end()))
            ++found;
        return found + (upper.compare(in.string, anyCase) == 0);
    }),
    "icu", on<Text>([](const Text& in) {
        const UnicodeString upper = UnicodeString(in.units).toUpper(icu::Locale::getRoot());
        const UnicodeString folded = UnicodeString(upper).foldCase();
        std::size_t found = 0;
        for (int at = folded.indexOf(u'x'); at >= 0; at = folded.indexOf(u'x', at + 1))
            ++found;
        return found +
               (icu::Normalizer2::getNFDInstance(icuStatus)
                    ->normalize(folded, icuStatus)
                    .caseCompare(icu::Normalizer2::getNFDInstance(icuStatus)->normalize(in.units, icuStatus),
                                 0) == 0);
    }),
    manyLines);

const Workload stringSegments(
    "string_segments",
    on<Text>([](const Text& in) { return in.string.graphemes().size() + in.string.words().size(); }), "icu",
    on<Text>([](const Text& in) {
        std::size_t count = 0;
        for (const bool isWord : {false, true}) {
            const auto create =
                isWord ? icu::BreakIterator::createWordInstance : icu::BreakIterator::createCharacterInstance;
            const std::unique_ptr<icu::BreakIterator> breaks(create(icu::Locale::getRoot(), icuStatus));
            breaks->setText(in.units);
            std::vector<UnicodeString> parts;
            for (int start = 0, end = breaks->next(); end >= 0; start = end, end = breaks->next())
                if (!isWord || breaks->getRuleStatus() >= UBRK_WORD_NONE_LIMIT)
                    parts.emplace_back(in.units, start, end - start);
            count += parts.size();
        }
        return count;
    }),
    manyLines / 10);

const Workload stringConvert(
    "string_convert", on<Text>([](const Text& in) {
        return String::decode(in.string.normalized(Normalization::nfkd).encode("GB18030"), "GB18030")
            .utf32()
            .size();
    }),
    "icu", on<Text>([](const Text& in) {
        const UnicodeString text =
            icu::Normalizer2::getNFKDInstance(icuStatus)->normalize(in.units, icuStatus);
        std::string bytes(4 * static_cast<std::size_t>(text.length()), '\0');
        const int size =
            text.extract(0, text.length(), bytes.data(), static_cast<std::uint32_t>(bytes.size()), "GB18030");
        std::vector<UChar32> points(static_cast<std::size_t>(text.length()));
        return UnicodeString(bytes.data(), size, "GB18030").toUTF32(points.data(), text.length(), icuStatus);
    }),
    manyLines);

// One letter with a long run of accents that are out of order. ICU's own sort of them is quadratic.
const Workload stringMarks(
    "string_marks", on<std::size_t>([](std::size_t pairs) {
        return ("x" + String::join(std::vector<String>(pairs, "\u0301\u0316"))).normalized()[pairs + 1];
    }),
    "plain", on<std::size_t>([](std::size_t pairs) {
        std::u16string text = u"x";
        for (std::size_t i = 0; i < pairs; ++i)
            text += u"\u0301\u0316";
        const icu::Normalizer2& data = *icu::Normalizer2::getNFDInstance(icuStatus);
        std::sort(text.begin(), text.end(), [&](char16_t a, char16_t b) {
            return data.getCombiningClass(a) < data.getCombiningClass(b);
        });
        return text[pairs + 1];
    }),
    manyLines);

const Workload stringCompare("string_compare", on<Text>([](const Text& in) {
                                 const String longer = in.string + "a";
                                 return (in.string < longer) +
                                        (in.string.compare(longer, {.numeric = true}) < 0) +
                                        (in.string.localizedCompare(longer, "zh") < 0);
                             }),
                             "icu", on<Text>([](const Text& in) {
                                 thread_local const std::unique_ptr<icu::Collator> chinese(
                                     icu::Collator::createInstance("zh", icuStatus));
                                 thread_local const std::unique_ptr<icu::Collator> numeric(
                                     icu::Collator::createInstance("en@colNumeric=yes", icuStatus));
                                 const UnicodeString longer = in.units + u"a";
                                 return (in.units < longer) +
                                        (numeric->compare(in.units, longer, icuStatus) < 0) +
                                        (chinese->compare(in.units, longer, icuStatus) < 0);
                             }),
                             manyLines);

const Workload regularExpression("regular_expression", on<Text>([](const Text& in) {
                                     thread_local const RegularExpression pair(R"((\w+)-(\w+))");
                                     std::size_t sum = pair.findAll(in.string).size();
                                     for (const String& line : in.string.lines())
                                         if (const auto match = pair.find(line))
                                             sum += (*match)[2].length();
                                     return sum;
                                 }),
                                 "icu", on<Text>([](const Text& in) {
                                     thread_local icu::RegexMatcher pair(uR"((\w+)-(\w+))", 0, icuStatus);
                                     std::size_t sum = 0;
                                     for (pair.reset(in.units); pair.find(icuStatus);)
                                         ++sum;
                                     for (const std::string& line : splitPlain(in.bytes, '\n'))
                                         if (const UnicodeString units = UnicodeString::fromUTF8(line);
                                             pair.reset(units).find(icuStatus))
                                             sum += pair.group(2, icuStatus).length();
                                     return sum;
                                 }),
                                 manyLines);

/// Writes bytes as digits of `Bits` bits each, and reads them back.
template <unsigned Bits> std::string throughDigits(std::string_view bytes, std::string_view alphabet) {
    const auto regroup = [](std::string_view from, unsigned width, unsigned newWidth, auto read, auto write) {
        std::string to(from.size() * width / newWidth, '\0');
        char* out = to.data();
        unsigned held = 0;
        unsigned count = 0;
        for (const char unit : from)
            for (held = held << width | read(unit), count += width; count >= newWidth; count -= newWidth)
                *out++ = write(held >> (count - newWidth) & ((1U << newWidth) - 1));
        return to;
    };
    unsigned values[128]{};
    for (unsigned value = 0; value < alphabet.size(); ++value)
        values[static_cast<unsigned char>(alphabet[value])] = value;
    const std::string text = regroup(
        bytes, 8, Bits, [](unsigned char byte) { return byte; },
        [&](unsigned value) { return alphabet[value]; });
    return regroup(
        text, Bits, 8, [&](unsigned char digit) { return values[digit]; },
        [](unsigned value) { return static_cast<char>(value); });
}

const Workload
    dataDigits("data_base64_hex", on<Text>([](const Text& in) {
                   const Data data(std::string_view(in.bytes).substr(in.bytes.size() % 3));
                   return in.bytes.ends_with(Data::fromHex(Data::fromBase64(data.base64()).hex()).view());
               }),
               "plain", on<Text>([](const Text& in) {
                   return in.bytes.ends_with(throughDigits<4>(
                       throughDigits<6>(in.bytes.substr(in.bytes.size() % 3),
                                        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"),
                       "0123456789abcdef"));
               }),
               manyLines);

struct Indexes {
    explicit Indexes(std::size_t count) {
        for (std::size_t i = 0; i < count; ++i) {
            scattered.push_back(i * 7919 % count * 3);
            even.push_back(2 * i);
        }
    }
    std::vector<std::size_t> scattered;
    std::vector<std::size_t> even;
};

const Workload indexSet("index_set", on<Indexes>([](const Indexes& in) {
                            const IndexSet a = IndexSet::fromIndexes(in.scattered);
                            const IndexSet b = IndexSet::fromIndexes(in.even);
                            return a.unionWith(b).subtracting(a.intersection(b)).size();
                        }),
                        "plain", on<Indexes>([](const Indexes& in) {
                            std::vector<std::size_t> a = in.scattered, either, both, one;
                            std::ranges::sort(a);
                            std::ranges::set_union(a, in.even, std::back_inserter(either));
                            std::ranges::set_intersection(a, in.even, std::back_inserter(both));
                            std::ranges::set_difference(either, both, std::back_inserter(one));
                            return one.size();
                        }));

const Workload
    attributedString("attributed_string", on<Text>([](const Text& in) {
                         std::vector<AttributedString::Run> runs;
                         for (std::size_t start = 0; const Range end : in.string.findAll("\n")) {
                             runs.push_back({{start, end.end() - start}, {{"line", runs.size()}}});
                             start = end.end();
                         }
                         const auto text = AttributedString::fromRuns(in.string, std::move(runs));
                         return text.addingAttributes({0, text.length()}, {{"bold", true}}).runs().size();
                     }),
                     "plain", on<Text>([](const Text& in) {
                         std::vector<std::pair<int, std::map<std::string, std::size_t>>> runs;
                         for (int end = in.units.indexOf(u'\n'); end >= 0;
                              end = in.units.indexOf(u'\n', end + 1))
                             runs.push_back({end, {{"line", runs.size()}}});
                         auto bold = runs;
                         for (auto& [end, attributes] : bold)
                             attributes["bold"] = 1;
                         return bold.size();
                     }),
                     manyLines);

/// Many short URLs, and one with as many path components and query items.
struct Addresses {
    explicit Addresses(std::size_t count) {
        std::string path;
        std::string query = "?first=0";
        for (std::size_t i = 0; i < count; ++i) {
            all.push_back(std::format("https://host{0}.example.org/people/{0}/photo.png?size={0}&v=2", i));
            path += std::format("/folder{}", i);
            query += std::format("&key{0}={0}", i);
        }
        all.push_back("https://example.org" + path + query);
    }
    std::vector<std::string> all;
};

const Workload urlParts("url_parts", on<Addresses>([](const Addresses& in) {
                            std::size_t sum = 0;
                            for (const std::string& text : in.all) {
                                const URL url(text);
                                sum +=
                                    url.host().size() + url.pathComponents().size() + url.queryItems().size();
                            }
                            return sum;
                        }),
                        "plain", on<Addresses>([](const Addresses& in) {
                            std::size_t sum = 0;
                            for (const std::string_view text : in.all) {
                                const std::size_t host = text.find("//") + 2, path = text.find('/', host),
                                                  query = text.find('?', path);
                                sum += std::string(text.substr(host, path - host)).size() +
                                       splitPlain(text.substr(path + 1, query - path - 1), '/').size();
                                for (const std::string& item : splitPlain(text.substr(query + 1), '&'))
                                    sum += splitPlain(item, '=').size() - 1;
                            }
                            return sum;
                        }),
                        manyLines);

// Each price is read, taxed, split three ways, rounded to cents and added up.
const Workload decimalMoney("decimal_money", on<std::size_t>([](std::size_t prices) {
                                const Decimal tax = Decimal::parse("1.19");
                                Decimal total;
                                for (std::size_t i = 0; i < prices; ++i)
                                    total +=
                                        (Decimal::parse(std::format("{}.{:02}", i % 1000, i % 97)) * tax / 3)
                                            .rounded(2, Rounding::halfUp);
                                return std::stoull((total * 100).description());
                            }),
                            "plain", on<std::size_t>([](std::size_t prices) {
                                std::uint64_t total = 0;
                                for (std::size_t i = 0; i < prices; ++i) {
                                    std::string text = std::format("{}.{:02}", i % 1000, i % 97);
                                    total += (std::stoull(text.erase(text.find('.'), 1)) * 119 + 150) / 300;
                                }
                                return total;
                            }),
                            manyLines);

double unixSecondsAt(std::size_t index) {
    return 1.6e9 + static_cast<double>(index % 5000) * 86'400;
}

const Workload calendarDates(
    "calendar_dates", on<std::size_t>([](std::size_t dates) {
        thread_local const TimeZone zone("Europe/Berlin");
        thread_local const Calendar calendar(zone);
        std::uint64_t sum = 0;
        for (std::size_t i = 0; i < dates; ++i) {
            const Date later = calendar.adding(Date::fromUnixSeconds(unixSecondsAt(i)), {.months = 1});
            sum += calendar.components(later).day + zone.offsetAt(later).count();
        }
        return sum;
    }),
    "icu", on<std::size_t>([](std::size_t dates) {
        thread_local const std::unique_ptr<icu::Calendar> calendar(icu::Calendar::createInstance(
            icu::TimeZone::createTimeZone("Europe/Berlin"), icu::Locale::getRoot(), icuStatus));
        std::uint64_t sum = 0;
        for (std::size_t i = 0; i < dates; ++i) {
            calendar->setTime(unixSecondsAt(i) * 1000, icuStatus);
            calendar->add(UCAL_MONTH, 1, icuStatus);
            sum += calendar->get(UCAL_DATE, icuStatus) +
                   (calendar->get(UCAL_ZONE_OFFSET, icuStatus) + calendar->get(UCAL_DST_OFFSET, icuStatus)) /
                       1000;
        }
        return sum;
    }),
    manyLines);

const Workload formatters(
    "formatters", on<std::size_t>([](std::size_t rows) {
        thread_local const auto dates = DateFormatter::withPattern("d. MMMM yyyy, HH:mm", "de_DE");
        thread_local const NumberFormatter numbers("de_DE");
        double sum = 0;
        for (std::size_t i = 0; i < rows; ++i)
            sum += dates.parse(dates.format(Date::fromUnixSeconds(unixSecondsAt(i)))).unixSeconds() +
                   numbers.parse(numbers.format(static_cast<double>(i) * 12.25)).doubleValue();
        return sum;
    }),
    "icu", on<std::size_t>([](std::size_t rows) {
        thread_local icu::SimpleDateFormat dates(u"d. MMMM yyyy, HH:mm", icu::Locale("de_DE"), icuStatus);
        thread_local const std::unique_ptr<icu::NumberFormat> numbers(
            icu::NumberFormat::createInstance("de_DE", icuStatus));
        dates.setTimeZone(*icu::TimeZone::getGMT());
        double sum = 0;
        for (std::size_t i = 0; i < rows; ++i) {
            UnicodeString date, number;
            icu::Formattable value;
            numbers->parse(numbers->format(static_cast<double>(i) * 12.25, number), value, icuStatus);
            sum += dates.parse(dates.format(unixSecondsAt(i) * 1000, date), icuStatus) / 1000 +
                   value.getDouble(icuStatus);
        }
        return sum;
    }),
    manyLines / 10);

} // namespace
} // namespace survey
