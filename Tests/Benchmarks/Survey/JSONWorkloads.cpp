#include "Survey.h"

#include <carob/Archiving.h>
#include <carob/Foundation.h>

#include <rapidjson/prettywriter.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>
#include <simdjson.h>

#include <charconv>
#include <format>
#include <map>
#include <sstream>

#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wuse-after-free" // RapidJSON subtracts two pointers after realloc.
#endif

namespace survey {
namespace {

using namespace carob;
namespace ondemand = simdjson::ondemand;
using Writer = rapidjson::Writer<rapidjson::StringBuffer>;
using Instant = std::chrono::sys_time<std::chrono::milliseconds>;

class Row : public Object {
    CAROB_CLASS(Row, Object)
public:
    CAROB_PROPERTY(id, std::int64_t, Required);
    CAROB_PROPERTY(name, std::string);
    CAROB_PROPERTY(score, double);
    CAROB_PROPERTY(note, std::optional<std::string>);
};
using Rows = std::vector<Ref<Row>>;

struct StructRow {
    std::int64_t id = 0;
    std::string name;
    double score = 0;
    std::optional<std::string> note;
};

} // namespace
} // namespace survey

template <> struct carob::TypeTraits<survey::StructRow> {
    using T = survey::StructRow;
    using Fields = carob::Fields<Field<"id", &T::id>, Field<"name", &T::name>, Field<"score", &T::score>,
                                 Field<"note", &T::note>>;
};

namespace survey {
namespace {

#define CAROB_EIGHT_COLUMNS(p)                                                                               \
    CAROB_PROPERTY(p##0, int);                                                                               \
    CAROB_PROPERTY(p##1, int);                                                                               \
    CAROB_PROPERTY(p##2, int);                                                                               \
    CAROB_PROPERTY(p##3, int);                                                                               \
    CAROB_PROPERTY(p##4, int);                                                                               \
    CAROB_PROPERTY(p##5, int);                                                                               \
    CAROB_PROPERTY(p##6, int);                                                                               \
    CAROB_PROPERTY(p##7, int)

class WideRow : public Object {
    CAROB_CLASS(WideRow, Object)
public:
    CAROB_EIGHT_COLUMNS(a);
    CAROB_EIGHT_COLUMNS(count);
    CAROB_EIGHT_COLUMNS(quantityOnHand);
    CAROB_EIGHT_COLUMNS(quantityOrderedLastQuarter);
};

class JSONLink : public Object {
    CAROB_CLASS(JSONLink, Object)
public:
    CAROB_PROPERTY(next, Ref<JSONLink>);
};

class Event : public Object {
    CAROB_CLASS(Event, Object, Discriminator<"kind">)
};

class Click : public Event {
    CAROB_CLASS(Click, Event)
public:
    CAROB_PROPERTY(id, std::int64_t);
};

// Input generators.

using TextGenerator = std::function<std::string(std::size_t)>;

TextGenerator joined(const TextGenerator& item, std::string_view brackets = "[],") {
    return [=](std::size_t items) {
        std::string text(1, brackets[0]);
        for (std::size_t i = 0; i < items; ++i)
            text += item(i) + brackets[i + 1 == items ? 1 : 2];
        text.reserve(text.size() + simdjson::SIMDJSON_PADDING);
        return text;
    };
}

TextGenerator filled(std::string_view pattern) {
    return [=](std::size_t i) { return std::vformat(pattern, std::make_format_args(i)); };
}

const TextGenerator row = filled(R"({{"id":{0},"name":"name {0}","score":{0}.5,"note":"none"}})");
const TextGenerator proseItem =
    filled(R"("Größe {0}: 这是一段比较长的文字，用来测量非 ASCII 文本。\n\"Quoted\", then a tab\tand )"
           R"(the rest of an ordinary sentence, которая продолжается по-русски.")");
const TextGenerator moment = [](std::size_t i) {
    return toJSON(Instant(std::chrono::milliseconds(1'600'000'000'001 + 7910 * i)));
};

const std::vector<std::string>& wideKeys() {
    static const auto keys = [] {
        std::vector<std::string> names;
        for (const Member& member : Class::of<WideRow>().ivars())
            names.emplace_back(member.name);
        return names;
    }();
    return keys;
}

// Jobs.

/// Times `read(text)`.
template <class Read> Prepare reading(const TextGenerator& make, Read read) {
    return [=](std::size_t items) -> Job {
        return [read, text = std::make_shared<std::string>(make(items))]() -> std::uint64_t {
            return read(*text);
        };
    };
}

/// Times `read(document)`, with a parser that is reused between runs.
template <class Read> Prepare parsing(const TextGenerator& make, Read read) {
    return [=](std::size_t items) {
        return reading(make, [read, parser = std::make_shared<ondemand::parser>()](const std::string& text) {
            ondemand::document document = parser->iterate(text);
            return read(document);
        })(items);
    };
}

/// Times `use(value)`, for a value that is read first.
template <class T, class Use> Prepare having(const TextGenerator& make, Use use) {
    return [=](std::size_t items) -> Job {
        return [use, value = fromJSON<T>(make(items))]() -> std::uint64_t { return use(value); };
    };
}

template <class T, class Write> Prepare writingByHand(const TextGenerator& make, Write write) {
    return having<T>(make, [write](const T& values) {
        rapidjson::StringBuffer buffer;
        Writer out(buffer);
        out.StartArray();
        for (const auto& value : values)
            write(out, value);
        out.EndArray();
        return buffer.GetSize();
    });
}

template <class T> std::size_t countRead(const std::string& text) {
    return fromJSON<T>(text).size();
}
const auto sizeWritten = [](const auto& value) { return toJSON(value).size(); };

/// Compares `fromJSON<std::vector<T>>` with `readOne` for each element.
template <class T, class Read>
Workload listOf(const std::string& name, const TextGenerator& item, Read readOne,
                std::size_t largest = 1'000'000) {
    const auto readAll = [readOne](ondemand::document& document) {
        std::vector<decltype(readOne(std::declval<ondemand::value>()))> values;
        for (ondemand::value value : document)
            values.push_back(readOne(value));
        return values.size();
    };
    return {name, reading(joined(item), countRead<std::vector<T>>), "simdjson",
            parsing(joined(item), readAll), largest};
}

void readRowFields(ondemand::value value, StructRow& target) {
    for (ondemand::field field : value.get_object()) {
        if (field.key() == "id")
            target.id = field.value();
        else if (field.key() == "name")
            target.name = std::string_view(field.value());
        else if (field.key() == "score")
            target.score = field.value();
        else if (field.key() == "note")
            target.note = std::string_view(field.value());
    }
}

std::shared_ptr<StructRow> readRow(ondemand::value value) {
    auto created = std::make_shared<StructRow>();
    readRowFields(value, *created);
    return created;
}

std::string decodeBase64(ondemand::value value) {
    static const auto digits = [] {
        std::array<std::uint8_t, 256> table{};
        for (std::uint8_t i = 0; const char digit : std::string_view(
                                     "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"))
            table[static_cast<std::uint8_t>(digit)] = i++;
        return table;
    }();
    const std::string_view text = value;
    std::string bytes(text.size() / 4 * 3, '\0');
    char* out = bytes.data();
    for (std::size_t i = 0; i < text.size(); i += 4) {
        unsigned bits = 0;
        for (std::size_t j = 0; j < 4; ++j)
            bits = bits << 6U | digits[static_cast<std::uint8_t>(text[i + j])];
        for (const unsigned shift : {16U, 8U, 0U})
            *out++ = static_cast<char>(bits >> shift);
    }
    return bytes;
}

/// Parses only `YYYY-MM-DDThh:mm:ss.sssZ`.
Instant parseInstant(ondemand::value value) {
    using namespace std::chrono;
    const std::string_view text = value;
    const auto part = [&](std::size_t offset, std::size_t size) {
        int number = 0;
        std::from_chars(&text[offset], &text[offset] + size, number);
        return number;
    };
    return sys_days(year(part(0, 4)) / part(5, 2) / part(8, 2)) + hours(part(11, 2)) + minutes(part(14, 2)) +
           seconds(part(17, 2)) + milliseconds(part(20, 3));
}

void writeInstant(Writer& out, Instant instant) {
    using namespace std::chrono;
    const year_month_day date(floor<days>(instant));
    const hh_mm_ss time(instant - floor<days>(instant));
    char text[40];
    const char* end =
        std::format_to(text, "{}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", int(date.year()),
                       unsigned(date.month()), unsigned(date.day()), time.hours().count(),
                       time.minutes().count(), time.seconds().count(), time.subseconds().count());
    out.String(text, static_cast<unsigned>(end - text));
}

constexpr auto writeRow = [](auto& out, const Ref<Row>& one) {
    const auto writeText = [&](const std::string& text) {
        out.String(text.data(), static_cast<unsigned>(text.size()));
    };
    out.StartObject();
    out.Key("id"), out.Int64(one->id());
    out.Key("name"), writeText(one->name());
    out.Key("score"), out.Double(one->score());
    out.Key("note"), writeText(*one->note());
    out.EndObject();
};

std::size_t writeIndentedRows(const Rows& rows) {
    rapidjson::StringBuffer buffer;
    rapidjson::PrettyWriter<rapidjson::StringBuffer> out(buffer);
    out.StartArray();
    for (const Ref<Row>& one : rows)
        writeRow(out, one);
    out.EndArray();
    return buffer.GetSize();
}

std::size_t writeLinesWithCarob(const Rows& rows) {
    std::ostringstream stream;
    JSONLinesWriter writer(stream);
    for (const Ref<Row>& one : rows)
        writer.write(one);
    return stream.view().size();
}

std::size_t writeLinesByHand(const Rows& rows) {
    std::ostringstream stream;
    rapidjson::StringBuffer buffer;
    Writer out(buffer);
    for (const Ref<Row>& one : rows) {
        buffer.Clear();
        out.Reset(buffer);
        writeRow(out, one);
        buffer.Put('\n');
        stream.write(buffer.GetString(), static_cast<std::streamsize>(buffer.GetSize()));
    }
    return stream.view().size();
}

const TextGenerator wide = [](std::size_t i) {
    const std::vector<std::string>& keys = wideKeys();
    return joined([&](std::size_t column) { return std::format("\"{}\":{}", keys[column], i); },
                  "{},")(keys.size());
};

const TextGenerator chainDocument = [](std::size_t depth) {
    std::string text;
    text.reserve(9 * depth + 2 * simdjson::SIMDJSON_PADDING);
    for (std::size_t i = 0; i < depth; ++i)
        text += R"({"next":)";
    text.append("null").append(depth, '}');
    return text;
};

const TextGenerator lines = joined(row, " \n\n");
const TextGenerator table = joined(filled(R"("key {0}":{0})"), "{},");

const Workload workloads[]{
    listOf<Ref<Row>>("json_rows", row, readRow),
    listOf<StructRow>("json_structs", row,
                      [](ondemand::value value) {
                          StructRow created;
                          readRowFields(value, created);
                          return created;
                      }),
    listOf<std::vector<double>>("json_point_vectors", filled("[-{0}.25,{0}.123456]"),
                                [](ondemand::value value) {
                                    std::vector<double> point;
                                    point.reserve(2);
                                    for (const double coordinate : value.get_array())
                                        point.push_back(coordinate);
                                    return point;
                                }),
    listOf<Ref<Row>>("json_other_order",
                     filled(R"({{"score":{0}.5,"name":"name {0}","note":"none","id":{0}}})"), readRow),
    listOf<Ref<Row>>(
        "json_unknown_keys",
        filled(R"({{"id":{0},"etag":"x{0}","links":{{"a":[1,2.5,null],"b":"c"}},"name":"n","v":2}})"),
        readRow),
    listOf<Ref<WideRow>>(
        "json_wide", wide,
        [](ondemand::value value) {
            const std::vector<std::string>& keys = wideKeys();
            auto created = std::make_shared<std::array<int, 32>>();
            ondemand::object fields = value;
            for (std::size_t i = 0; i < keys.size(); ++i)
                (*created)[i] = static_cast<int>(std::int64_t(fields[keys[i]]));
            return created;
        },
        100'000),
    listOf<Ref<Event>>("json_kinds", filled(R"({{"id":{0},"kind":"Click"}})"),
                       [](ondemand::value value) {
                           ondemand::object fields = value;
                           return std::string_view(fields["kind"]) == "Click"
                                      ? std::make_shared<std::int64_t>(fields["id"])
                                      : nullptr;
                       }),
    listOf<std::string>(
        "json_text", proseItem, [](ondemand::value value) { return std::string(std::string_view(value)); },
        100'000),
    listOf<Data>(
        "json_blobs", [](std::size_t i) { return toJSON(Data(std::string(99'999, char(i)))); }, decodeBase64,
        1000),
    listOf<double>(
        "json_doubles", [](std::size_t i) { return toJSON(double(i) / 7); },
        [](ondemand::value value) { return double(value); }),
    listOf<float>(
        "json_floats", [](std::size_t i) { return toJSON(float(i) / 7); },
        [](ondemand::value value) { return float(double(value)); }),
    listOf<Instant>("json_times", moment, parseInstant),
    {"json_map", reading(table, countRead<std::map<std::string, std::int64_t>>), "simdjson",
     parsing(table,
             [](ondemand::document& document) {
                 std::map<std::string, std::int64_t> entries;
                 for (ondemand::field field : document.get_object()) {
                     std::string key(field.unescaped_key().value());
                     entries.emplace_hint(entries.end(), std::move(key), std::int64_t(field.value()));
                 }
                 return entries.size();
             })},
    {"json_deep",
     reading(chainDocument,
             [](const std::string& text) {
                 std::size_t depth = 0;
                 const Ref<JSONLink> first = fromJSON<JSONLink>(text);
                 for (const JSONLink* link = first.get(); link; link = link->next().get())
                     ++depth;
                 return depth;
             }),
     "simdjson",
     parsing(chainDocument,
             [](ondemand::document& document) {
                 std::vector<std::shared_ptr<const void*>> links;
                 for (ondemand::value link = document.get_value(); link.type() == ondemand::json_type::object;
                      link = link.find_field("next"))
                     links.push_back(
                         std::make_shared<const void*>(links.empty() ? nullptr : links.back().get()));
                 return links.size();
             })},
    // simdjson's tree is one read-only tape, with no object for each value.
    {"json_to_values",
     reading(joined(row), [](const std::string& text) { return fromJSON<Id>(text).as<Array>().size(); }),
     "simdjson",
     reading(joined(row),
             [](const std::string& text) {
                 simdjson::dom::parser parser;
                 return simdjson::dom::array(parser.parse(text)).size();
             })},
    {"values_to_json", having<Id>(joined(row), sizeWritten), "rapidjson",
     writingByHand<Rows>(joined(row), writeRow)},
    {"models_to_json", having<Rows>(joined(row), sizeWritten), "rapidjson",
     writingByHand<Rows>(joined(row), writeRow)},
    {"models_to_indented_json",
     having<Rows>(joined(row), [](const Rows& rows) { return toJSON(rows, {.indent = 4}).size(); }),
     "rapidjson", having<Rows>(joined(row), writeIndentedRows)},
    {"models_to_json_lines", having<Rows>(joined(row), writeLinesWithCarob), "rapidjson",
     having<Rows>(joined(row), writeLinesByHand)},
    {"text_to_json", having<std::vector<std::string>>(joined(proseItem), sizeWritten), "rapidjson",
     writingByHand<std::vector<std::string>>(joined(proseItem),
                                             [](Writer& out, const std::string& text) {
                                                 out.String(text.data(), static_cast<unsigned>(text.size()));
                                             }),
     100'000},
    {"times_to_json", having<std::vector<Instant>>(joined(moment), sizeWritten), "rapidjson",
     writingByHand<std::vector<Instant>>(joined(moment), writeInstant)},
    {"dictionaries_to_models",
     having<Array>(joined(row), [](const Array& all) { return fromObject<Rows>(all).size(); }), "plain",
     having<std::vector<Dictionary>>(joined(row),
                                     [](const std::vector<Dictionary>& all) {
                                         std::vector<std::shared_ptr<StructRow>> rows;
                                         for (const Dictionary& one : all)
                                             rows.push_back(std::make_shared<StructRow>(StructRow{
                                                 one["id"].as<std::int64_t>(), one["name"].as<std::string>(),
                                                 one["score"].as<double>(), one["note"].as<std::string>()}));
                                         return rows.size();
                                     })},
    {"models_to_dictionaries",
     having<Rows>(joined(row), [](const Rows& rows) { return Array::from(toObject(rows)).size(); }), "plain",
     having<Rows>(joined(row),
                  [](const Rows& rows) {
                      const MutableArray all;
                      for (const Ref<Row>& one : rows)
                          all.append(Dictionary{{"id", one->id()},
                                                {"name", one->name()},
                                                {"score", one->score()},
                                                {"note", one->note()}});
                      return all.size();
                  })},
    {"json_lines",
     reading(lines,
             [](const std::string& text) {
                 std::istringstream input(text);
                 std::int64_t sum = 0;
                 for (const Ref<Row>& one : JSONLinesReader<Row>(input))
                     sum += one->id();
                 return sum;
             }),
     "simdjson",
     reading(lines,
             [](const std::string& text) {
                 std::istringstream input(text);
                 ondemand::parser parser;
                 std::int64_t sum = 0;
                 for (std::string line; std::getline(input, line);) {
                     line.reserve(line.size() + simdjson::SIMDJSON_PADDING);
                     ondemand::document document = parser.iterate(line);
                     sum += readRow(document.get_value())->id;
                 }
                 return sum;
             })},
    {"json_updates",
     having<std::vector<std::string>>(joined([](std::size_t i) { return toJSON(row(i)); }),
                                      [](const std::vector<std::string>& updates) {
                                          const auto model = make<Row>();
                                          for (const std::string& update : updates)
                                              updateFromJSON(model, update);
                                          return model->id();
                                      }),
     "simdjson",
     having<std::vector<std::string>>(joined([](std::size_t i) { return toJSON(row(i)); }),
                                      [](const std::vector<std::string>& updates) {
                                          ondemand::parser parser;
                                          StructRow model;
                                          for (const std::string& update : updates) {
                                              const simdjson::padded_string padded(update);
                                              ondemand::document document = parser.iterate(padded);
                                              model = std::move(*readRow(document.get_value()));
                                          }
                                          return model.id;
                                      }),
     100'000},
};

} // namespace
} // namespace survey
