/// \file
/// Character sets, the scanner, string ranges, URLs, decimals and date intervals.
/// An item of text is one line.

#include "Prepared.h"

#include <carob/Foundation/CharacterSet.h>
#include <carob/Foundation/DateInterval.h>
#include <carob/Foundation/Decimal.h>
#include <carob/Foundation/Scanner.h>
#include <carob/Foundation/URLComponents.h>

#include <unicode/uniset.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <format>
#include <utility>

namespace survey {
namespace {

using namespace carob;

constexpr std::size_t maxLineCount = 100'000;

/// Lines that each have a name, an integer and a real number.
struct Records {
    explicit Records(std::size_t lineCount) {
        constexpr std::string_view names[]{"temperature", "清华学生", "давление"};
        for (std::size_t index = 0; index < lineCount; ++index) {
            lines.push_back(std::format("  {} {} {}.25 \n", names[index % 3], index * 37, index));
            strings.emplace_back(lines.back());
            lineUnits.push_back(strings.back().utf16());
            numbers.push_back(std::format(" {}.5px", index * 37));
            numberStrings.emplace_back(numbers.back());
            bytes += lines.back();
        }
        string = bytes;
        units = string.utf16();
    }

    std::vector<std::string> lines;
    std::vector<String> strings;
    std::vector<std::u16string> lineUnits;
    std::vector<std::string> numbers;
    std::vector<String> numberStrings;
    std::string bytes;
    String string;
    std::u16string units;
};

icu::UnicodeSet makeFrozenSet(const char16_t* pattern) {
    UErrorCode status = U_ZERO_ERROR;
    icu::UnicodeSet set(pattern, status);
    set.freeze();
    return set;
}

const icu::UnicodeSet& getSpaceSet() {
    static const icu::UnicodeSet set = makeFrozenSet(u"[:White_Space:]");
    return set;
}

std::size_t measureSpan(const icu::UnicodeSet& set, std::string_view text, USetSpanCondition condition) {
    return static_cast<std::size_t>(
        set.spanUTF8(text.data(), static_cast<std::int32_t>(text.size()), condition));
}

const Workload characterSets(
    "character_set_trim_split", on<Records>([](const Records& in) {
        const CharacterSet& spaces = CharacterSet::whitespacesAndNewlines();
        std::size_t sum = 0;
        for (const String& line : in.strings)
            for (const String& field : line.trimmed(spaces).split(spaces))
                sum += field.utf8().size();
        return sum;
    }),
    "icu", on<Records>([](const Records& in) {
        const icu::UnicodeSet& spaces = getSpaceSet();
        std::size_t sum = 0;
        for (std::string_view line : in.lines) {
            line.remove_prefix(measureSpan(spaces, line, USET_SPAN_SIMPLE));
            const std::string trimmed(
                line.substr(0, static_cast<std::size_t>(spaces.spanBackUTF8(
                                   line.data(), static_cast<std::int32_t>(line.size()), USET_SPAN_SIMPLE))));
            std::vector<std::string> fields;
            for (std::size_t start = 0; start <= trimmed.size(); start += fields.back().size() + 1)
                fields.push_back(
                    trimmed.substr(start, measureSpan(spaces, std::string_view(trimmed).substr(start),
                                                      USET_SPAN_NOT_CONTAINED)));
            for (const std::string& field : fields)
                sum += field.size();
        }
        return sum;
    }),
    maxLineCount);

const Workload characterSearch("character_set_search", on<Records>([](const Records& in) {
                                   const CharacterSet& digits = CharacterSet::decimalDigits();
                                   std::size_t sum = 0;
                                   for (const String& line : in.strings)
                                       sum += line.findCharacter(digits)->location +
                                              line.findLastCharacter(digits)->end();
                                   return sum;
                               }),
                               "icu", on<Records>([](const Records& in) {
                                   static const icu::UnicodeSet digits = makeFrozenSet(u"[:Nd:]");
                                   std::size_t sum = 0;
                                   for (const std::u16string& line : in.lineUnits) {
                                       const auto length = static_cast<std::int32_t>(line.size());
                                       sum += static_cast<std::size_t>(
                                           digits.span(line.data(), length, USET_SPAN_NOT_CONTAINED) +
                                           digits.spanBack(line.data(), length, USET_SPAN_NOT_CONTAINED));
                                   }
                                   return sum;
                               }),
                               maxLineCount);

const Workload scanning("scanner", on<Records>([](const Records& in) {
                            double sum = 0;
                            for (Scanner scanner(in.string);
                                 const auto name = scanner.scanCharacters(CharacterSet::letters());) {
                                sum += static_cast<double>(name->utf8().size()) + *scanner.scanInt();
                                sum += *scanner.scanDouble();
                            }
                            return sum;
                        }),
                        "icu", on<Records>([](const Records& in) {
                            static const icu::UnicodeSet letters = makeFrozenSet(u"[[:L:][:M:]]");
                            std::string_view text = in.bytes;
                            const auto skipSpaces = [&] {
                                text.remove_prefix(measureSpan(getSpaceSet(), text, USET_SPAN_SIMPLE));
                            };
                            const auto parseNumber = [&](auto value) {
                                skipSpaces();
                                text = {std::from_chars(text.begin(), text.end(), value).ptr, text.end()};
                                return value;
                            };
                            double sum = 0;
                            for (skipSpaces(); !text.empty(); skipSpaces()) {
                                const std::string name(
                                    text.substr(0, measureSpan(letters, text, USET_SPAN_SIMPLE)));
                                text.remove_prefix(name.size());
                                sum += static_cast<double>(name.size()) + parseNumber(0);
                                sum += parseNumber(0.0);
                            }
                            return sum;
                        }),
                        maxLineCount);

const Workload lineRanges("line_range_search", on<Records>([](const Records& in) {
                              const String needle = ".25";
                              std::size_t sum = 0;
                              for (std::size_t index = 0; index < in.string.length();) {
                                  const Range line = in.string.lineRange({index, 0});
                                  sum += in.string.findInRange(needle, line)->location;
                                  index = line.end();
                              }
                              return sum;
                          }),
                          "plain", on<Records>([](const Records& in) {
                              const std::u16string_view text = in.units;
                              constexpr std::u16string_view terminators = u"\n\r\u0085\u2028\u2029";
                              std::size_t sum = 0;
                              for (std::size_t index = 0; index < text.size();) {
                                  const std::size_t start =
                                      text.substr(0, index).find_last_of(terminators) + 1;
                                  index = text.find_first_of(terminators, index) + 1;
                                  sum += text.substr(0, index).find(u".25", start);
                              }
                              return sum;
                          }),
                          maxLineCount);

const Workload paragraphRanges("paragraph_ranges", on<Records>([](const Records& in) {
                                   std::size_t sum = 0;
                                   for (std::size_t index = 0; index < in.string.length(); index += 25)
                                       sum += in.string.paragraphRange({index, 0}).length;
                                   return sum;
                               }),
                               "plain", on<Records>([](const Records& in) {
                                   const std::u16string_view text = in.units;
                                   constexpr std::u16string_view terminators = u"\n\r\u2029";
                                   std::size_t sum = 0;
                                   for (std::size_t index = 0; index < text.size(); index += 25)
                                       sum += text.find_first_of(terminators, index) -
                                              text.substr(0, index).find_last_of(terminators);
                                   return sum;
                               }),
                               maxLineCount);

const Workload prefixes("string_prefixes", on<Records>([](const Records& in) {
                            double sum = 0;
                            for (std::size_t index = 0; index < in.strings.size(); ++index) {
                                const String& number = in.numberStrings[index];
                                const String prefix = in.strings[index].commonPrefix(in.strings[index % 3]);
                                sum += static_cast<double>(prefix.utf8().size()) + number.intValue() +
                                       number.doubleValue() + number.boolValue();
                            }
                            return sum;
                        }),
                        "plain", on<Records>([](const Records& in) {
                            double sum = 0;
                            for (std::size_t index = 0; index < in.lines.size(); ++index) {
                                const std::string& number = in.numbers[index];
                                const std::string& line = in.lines[index];
                                const std::string prefix(
                                    line.begin(), std::ranges::mismatch(line, in.lines[index % 3]).in1);
                                const long integer = std::strtol(number.c_str(), nullptr, 10);
                                sum += static_cast<double>(prefix.size()) + static_cast<double>(integer) +
                                       std::strtod(number.c_str(), nullptr) + (integer != 0);
                            }
                            return sum;
                        }),
                        maxLineCount);

std::string escapeURLText(std::string_view text, std::string_view allowed) {
    std::string escaped;
    for (const char c : text) {
        const auto byte = static_cast<unsigned char>(c);
        if (std::isalnum(byte) || std::string_view("-._~").contains(c) || allowed.contains(c))
            escaped += c;
        else
            escaped += {'%', "0123456789ABCDEF"[byte / 16], "0123456789ABCDEF"[byte % 16]};
    }
    return escaped;
}

const Workload urlBuilding(
    "url_components", on<Records>([](const Records& in) {
        std::size_t sum = 0;
        for (const std::string& line : in.lines) {
            URLComponents components;
            components.setScheme("https").setHost("example.org").setPath("/a b/search");
            sum += components.appendQueryItem("q", line).appendQueryItem("page", "1").string().length();
        }
        return sum;
    }),
    "plain", on<Records>([](const Records& in) {
        std::size_t sum = 0;
        for (const std::string& line : in.lines)
            sum += ("https://" + escapeURLText("example.org", "") + escapeURLText("/a b/search", "/") + '?' +
                    escapeURLText("q", "") + '=' + escapeURLText(line, "") + '&' + escapeURLText("page", "") +
                    '=' + escapeURLText("1", ""))
                       .size();
        return sum;
    }),
    maxLineCount);

const Workload urlEditing(
    "url_query_editing", on<Records>([](const Records& in) {
        const String text = "https://example.org/search?q=old%20text&page=1&session=abc123#top";
        std::size_t sum = 0;
        for (const std::string& line : in.lines)
            sum += URLComponents(text).setQueryItem("q", line).removeQueryItems("session").string().length();
        return sum;
    }),
    "plain", on<Records>([](const Records& in) {
        const std::string text = "https://example.org/search?q=old%20text&page=1&session=abc123#top";
        std::size_t sum = 0;
        for (const std::string& line : in.lines) {
            const std::size_t queryStart = text.find('?') + 1;
            const std::size_t queryEnd = text.find('#', queryStart);
            std::vector<std::pair<std::string, std::string>> items;
            for (std::size_t start = queryStart, end = 0; start < queryEnd; start = end + 1) {
                end = std::min(text.find('&', start), queryEnd);
                const std::size_t separator = text.find('=', start);
                items.emplace_back(text.substr(start, separator - start),
                                   text.substr(separator + 1, end - separator - 1));
            }
            std::ranges::find_if(items, [](const auto& item) { return item.first == "q"; })->second =
                escapeURLText(line, "");
            std::erase_if(items, [](const auto& item) { return item.first == "session"; });
            std::string edited = text.substr(0, queryStart);
            for (const auto& [name, value] : items)
                edited.append(edited.size() == queryStart ? "" : "&").append(name).append("=").append(value);
            sum += edited.append(text, queryEnd).size();
        }
        return sum;
    }),
    maxLineCount);

const Workload urlPaths(
    "url_paths", on<std::size_t>([](std::size_t count) {
        std::size_t sum = 0;
        for (std::size_t index = 0; index < count; ++index) {
            const URL url("file:///srv/./data/../reports/" + std::to_string(index) + ".txt");
            const URL edited = url.standardized().deletingPathExtension().appendingPathExtension("html");
            sum += edited.path().size() + edited.pathExtension().size() + edited.hasDirectoryPath();
        }
        return sum;
    }),
    "plain", on<std::size_t>([](std::size_t count) {
        std::size_t sum = 0;
        for (std::size_t index = 0; index < count; ++index) {
            const std::filesystem::path path("/srv/./data/../reports/" + std::to_string(index) + ".txt");
            const std::filesystem::path edited = path.lexically_normal().replace_extension("html");
            sum += edited.string().size() + edited.extension().string().size() - 1 + !edited.has_filename();
        }
        return sum;
    }),
    maxLineCount);

const Workload decimalPowers(
    "decimal_powers", on<std::size_t>([](std::size_t count) {
        const Decimal rate = Decimal::parse("1.07");
        std::int64_t sum = 0;
        for (std::size_t index = 0; index < count; ++index)
            sum += rate.raisedToPower(static_cast<int>(index % 16)).multipliedByPowerOfTen(2).integerValue();
        return sum;
    }),
    "plain", on<std::size_t>([](std::size_t count) {
        std::int64_t sum = 0;
        for (std::size_t index = 0; index < count; ++index) {
            __uint128_t mantissa = 100;
            __uint128_t scale = 1;
            for (std::size_t power = 0; power < index % 16; ++power)
                if (__builtin_mul_overflow(mantissa, 107, &mantissa) ||
                    __builtin_mul_overflow(scale, 100, &scale))
                    std::abort();
            sum += static_cast<std::int64_t>(mantissa / scale);
        }
        return sum;
    }),
    maxLineCount);

/// The same values as Decimals, and as a mantissa and a power of ten. `Scale` is the smallest exponent.
template <int Scale> struct DecimalValues {
    struct Fields {
        __int128_t mantissa;
        int exponent;
    };

    explicit DecimalValues(std::size_t count) {
        for (std::size_t index = 0; index < count; ++index) {
            const auto mantissa = static_cast<std::int64_t>(index * 370 + 1 + index % 9);
            const int exponent = Scale + static_cast<int>(index % 2);
            decimals.push_back(Decimal(mantissa).multipliedByPowerOfTen(exponent));
            fields.push_back({mantissa, exponent});
        }
    }

    std::vector<Decimal> decimals;
    std::vector<Fields> fields;
};

const Workload decimalIntegers("decimal_as_integer", on<DecimalValues<0>>([](const DecimalValues<0>& in) {
                                   std::int64_t sum = 0;
                                   for (const Decimal& decimal : in.decimals)
                                       sum += decimal.as<std::int32_t>();
                                   return sum;
                               }),
                               "plain", on<DecimalValues<0>>([](const DecimalValues<0>& in) {
                                   std::int64_t sum = 0;
                                   for (auto [mantissa, exponent] : in.fields) {
                                       for (; exponent > 0; --exponent)
                                           if (__builtin_mul_overflow(mantissa, 10, &mantissa))
                                               std::abort();
                                       if (exponent < 0 || mantissa < INT32_MIN || mantissa > INT32_MAX)
                                           std::abort();
                                       sum += static_cast<std::int32_t>(mantissa);
                                   }
                                   return sum;
                               }),
                               maxLineCount);

const Workload
    decimalDoubles("decimal_as_double", on<DecimalValues<-2>>([](const DecimalValues<-2>& in) {
                       double sum = 0;
                       for (const Decimal& decimal : in.decimals)
                           sum += decimal.as<double>();
                       return sum;
                   }),
                   "plain", on<DecimalValues<-2>>([](const DecimalValues<-2>& in) {
                       double sum = 0;
                       for (const auto& [mantissa, exponent] : in.fields) {
                           constexpr std::int64_t maxLosslessMantissa = 999'999'999'999'999;
                           if (mantissa < -maxLosslessMantissa || mantissa > maxLosslessMantissa)
                               std::abort();
                           char text[32];
                           char* end =
                               std::to_chars(text, text + 20, static_cast<std::int64_t>(mantissa)).ptr;
                           *end++ = 'e';
                           double value = 0;
                           std::from_chars(text, std::to_chars(end, std::end(text), exponent).ptr, value);
                           sum += value;
                       }
                       return sum;
                   }),
                   maxLineCount);

/// Intervals of various lengths, of which about half intersect the previous one.
struct DateIntervals {
    explicit DateIntervals(std::size_t count) {
        for (std::size_t index = 0; index <= count; ++index) {
            const auto start = static_cast<double>(800'000'000 + index * 3600);
            const double end = start + static_cast<double>(index * 997 % 7200);
            intervals.emplace_back(Date::fromReferenceSeconds(start), Date::fromReferenceSeconds(end));
            bounds.emplace_back(start, end);
        }
    }

    std::vector<DateInterval> intervals;
    std::vector<std::pair<double, double>> bounds;
};

const Workload intervalIntersections(
    "date_interval_intersection", on<DateIntervals>([](const DateIntervals& in) {
        double sum = 0;
        for (std::size_t index = 1; index < in.intervals.size(); ++index)
            if (const auto common = in.intervals[index].intersection(in.intervals[index - 1]))
                sum += common->duration().count();
        return sum;
    }),
    "plain", on<DateIntervals>([](const DateIntervals& in) {
        double sum = 0;
        for (std::size_t index = 1; index < in.bounds.size(); ++index) {
            const double start = std::max(in.bounds[index].first, in.bounds[index - 1].first);
            const double end = std::min(in.bounds[index].second, in.bounds[index - 1].second);
            if (start <= end)
                sum += end - start;
        }
        return sum;
    }),
    maxLineCount);

} // namespace
} // namespace survey
