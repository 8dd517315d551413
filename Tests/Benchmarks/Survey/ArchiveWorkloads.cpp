// An archive's job is a round trip, beside cereal's binary archive, which holds no keys or class names.
// A property list's job is to read it, or to convert it, beside libplist.
#include "Survey.h"

#include <carob/Archiving.h>
#include <carob/Foundation.h>

#include <cereal/archives/binary.hpp>
#include <cereal/archives/xml.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <plist/plist.h>
#include <zlib.h>

#include <sstream>

namespace survey {

struct Sample {
    int number = 0;
    double weight = 0;
    std::string label;

    template <class Archive> void serialize(Archive& archive) { archive(number, weight, label); }
};

} // namespace survey

template <> struct carob::TypeTraits<survey::Sample> {
    using Sample = survey::Sample;
    using Fields = carob::Fields<Field<"number", &Sample::number>, Field<"weight", &Sample::weight>,
                                 Field<"label", &Sample::label>>;
};

namespace survey {
namespace {

using namespace carob;
using enum PropertyListFormat;

class Item : public Object {
    CAROB_CLASS(Item, Object)
public:
    CAROB_IVAR(number, int) = 0;
    CAROB_IVAR(weight, double) = 0;
    CAROB_IVAR(label, std::string);
};

class CodedItem : public Item {
    CAROB_CLASS(CodedItem, Item)
public:
    CAROB_METHOD(void, encodeWithCoder, (Coder & coder) const) {
        coder.encode("number", number);
        coder.encode("weight", weight);
        coder.encode("label", label);
    }
    CAROB_METHOD(void, initWithCoder, (Coder & coder)) {
        number = coder.decode<int>("number");
        weight = coder.decode<double>("weight");
        label = coder.decode<std::string>("label");
    }
};

#define SURVEY_PAIR(n)                                                                                       \
    CAROB_IVAR(count##n, int) = 1##n;                                                                        \
    CAROB_IVAR(name##n, std::string) = "name " #n
#define SURVEY_PAIRS(n)                                                                                      \
    SURVEY_PAIR(n##0);                                                                                       \
    SURVEY_PAIR(n##1);                                                                                       \
    SURVEY_PAIR(n##2);                                                                                       \
    SURVEY_PAIR(n##3);                                                                                       \
    SURVEY_PAIR(n##4)

class Wide : public Object {
    CAROB_CLASS(Wide, Object)
public:
    SURVEY_PAIRS(1);
    SURVEY_PAIRS(2);
    SURVEY_PAIRS(3);
    SURVEY_PAIRS(4);
};

struct PlainWide {
    std::array<int, 20> counts{};
    std::array<std::string, 20> names;

    PlainWide() { names.fill("name 10"); }
    template <class Archive> void serialize(Archive& archive) {
        for (std::size_t i = 0; i < counts.size(); ++i)
            archive(counts[i], names[i]);
    }
};

class Link : public Item {
    CAROB_CLASS(Link, Item)
public:
    CAROB_IVAR(next, Ref<Link>);
};

template <class Make> auto listOf(std::size_t items, Make make) {
    std::vector<decltype(make(0))> list;
    list.reserve(items);
    for (std::size_t i = 0; i < items; ++i)
        list.push_back(make(static_cast<int>(i)));
    return list;
}

Sample sample(int i) {
    return {i, i / 7.0, "item-" + std::to_string(i)};
}

std::shared_ptr<Sample> sharedSample(int i) {
    return std::make_shared<Sample>(sample(i));
}

template <class T> Ref<T> item(int i) {
    auto created = make<T>();
    created->number = i;
    created->weight = sample(i).weight;
    created->label = sample(i).label;
    return created;
}

Dictionary record(int i) {
    return {{"number", i}, {"weight", sample(i).weight}, {"label", sample(i).label}};
}

std::string prose(int i) {
    std::string text = std::to_string(i);
    while (text.size() < 1000)
        text += "李白乘舟将欲行，忽闻岸上踏歌声。Größe & ängstlich 🎈 ";
    return text;
}

std::string blob(int i) {
    std::string bytes(10'000, '\0');
    for (char& byte : bytes)
        byte = static_cast<char>(i++ % 251);
    return bytes;
}

/// Archives a vector of the results of `make`, and unarchives it as a `Result`, by default the same type.
template <class Result = void, class Make> Prepare carobTrip(Make make, PropertyListFormat format = binary) {
    return [=](std::size_t items) -> Job {
        return [list = listOf(items, make), format] {
            using Read =
                std::conditional_t<std::is_void_v<Result>, std::remove_const_t<decltype(list)>, Result>;
            return unarchive<Read>(archive(list, format)).size();
        };
    };
}

template <class Output = cereal::BinaryOutputArchive, class Input = cereal::BinaryInputArchive, class Make>
Prepare cerealTrip(Make make) {
    return [=](std::size_t items) -> Job {
        return [list = listOf(items, make)] {
            std::stringstream stream;
            Output{stream}(list);
            std::remove_const_t<decltype(list)> back;
            Input{stream}(back);
            return back.size();
        };
    };
}

/// Every item refers to one of ten shared objects.
template <class Make> auto sharing(Make make) {
    return [ten = listOf(10, make)](int i) { return ten[static_cast<std::size_t>(i % 10)]; };
}

Job chainTrip(std::size_t items) {
    Ref<Link> head;
    for (const Ref<Link>& link : listOf(items, item<Link>))
        link->next = std::exchange(head, link);
    return [head] {
        std::uint64_t length = 0;
        const Ref<Link> back = unarchive<Link>(archive(head));
        for (const Link* link = back.get(); link; link = link->next.get())
            ++length;
        return length;
    };
}

const Workload archives[]{
    {"archive_models", carobTrip(item<Item>), "cereal", cerealTrip(sharedSample)},
    {"archive_structs", carobTrip(sample), "cereal", cerealTrip(sample)},
    {"archive_coders", carobTrip(item<CodedItem>), "cereal", cerealTrip(sharedSample)},
    {"archive_generic", carobTrip<Array>(item<Item>), "cereal", cerealTrip(sharedSample)},
    {"archive_wide", carobTrip([](int) { return make<Wide>(); }), "cereal",
     cerealTrip([](int) { return std::make_shared<PlainWide>(); }), 100'000},
    {"archive_text", carobTrip(prose), "cereal", cerealTrip(prose), 100'000},
    {"archive_blobs", carobTrip([](int i) { return Data(blob(i)); }), "cereal", cerealTrip(blob), 10'000},
    // cereal recurses along a chain, so it gets the same objects as a list.
    {"archive_chain", chainTrip, "cereal", cerealTrip(sharedSample)},
    {"archive_sharing", [](std::size_t items) { return carobTrip(sharing(item<Item>))(items); }, "cereal",
     [](std::size_t items) { return cerealTrip(sharing(sharedSample))(items); }},
    {"archive_dictionaries", carobTrip(record), "cereal", cerealTrip([](int i) {
         return std::map<std::string, Sample>{{"number", {i, 0, {}}}, {"weight", {}}, {"label", sample(i)}};
     }),
     100'000},
    {"archive_xml", carobTrip(item<Item>, xml), "cereal",
     cerealTrip<cereal::XMLOutputArchive, cereal::XMLInputArchive>(sharedSample), 100'000},
};

using MakeValue = Id (*)(int);

Prepare withFile(MakeValue make, PropertyListFormat format, std::uint64_t (*job)(const Data&),
                 Compression compression = Compression::none) {
    return [=](std::size_t items) -> Job {
        return [job, file = writePropertyList(Array::fromRange(listOf(items, make)), format,
                                              {.compression = compression, .lossy = true})] {
            return job(file);
        };
    };
}

std::uint64_t carobReads(const Data& file) {
    return readPropertyList(file).as<Array>().size();
}

std::uint64_t carobConverts(const Data& file) {
    return convertPropertyList(file, xml).view().ends_with("</plist>\n") ? 1 : 0;
}

std::unique_ptr<void, decltype(&plist_free)> libplistValue(std::string_view file) {
    plist_t root = nullptr;
    plist_from_memory(file.data(), static_cast<std::uint32_t>(file.size()), &root);
    return {root, plist_free};
}

std::uint64_t libplistReads(const Data& file) {
    return plist_array_get_size(libplistValue(file.view()).get());
}

std::uint64_t libplistConverts(const Data& file) {
    char* text = nullptr;
    std::uint32_t size = 0;
    plist_to_xml(libplistValue(file.view()).get(), &text, &size);
    const bool isWhole = std::string_view(text, size).ends_with("</plist>\n");
    plist_to_xml_free(text);
    return isWhole ? 1 : 0;
}

std::uint64_t libplistReadsGzip(const Data& file) {
    std::uint32_t size = 0;
    std::memcpy(&size, file.data() + file.size() - sizeof size, sizeof size);
    const std::unique_ptr<char[]> text(new char[size]);
    z_stream stream{};
    stream.next_in = const_cast<Bytef*>(file.data());
    stream.avail_in = static_cast<uInt>(file.size());
    stream.next_out = reinterpret_cast<Bytef*>(text.get());
    stream.avail_out = size;
    inflateInit2(&stream, MAX_WBITS + 16);
    inflate(&stream, Z_FINISH);
    inflateEnd(&stream);
    return plist_array_get_size(libplistValue({text.get(), size}).get());
}

constexpr MakeValue records = [](int i) -> Id { return record(i); };
constexpr MakeValue texts = [](int i) -> Id { return prose(i); };
constexpr MakeValue blobs = [](int i) -> Id { return Data(blob(i)); };

const Workload propertyLists[]{
    {"plist_records", withFile(records, binary, carobReads), "libplist",
     withFile(records, binary, libplistReads), 100'000},
    {"plist_text", withFile(texts, binary, carobReads), "libplist", withFile(texts, binary, libplistReads),
     10'000},
    {"plist_xml_text", withFile(texts, xml, carobReads), "libplist", withFile(texts, xml, libplistReads),
     10'000},
    {"plist_xml_blobs", withFile(blobs, xml, carobReads), "libplist", withFile(blobs, xml, libplistReads),
     1'000},
    // libplist 2.2 reads no OpenStep, so it gets the same records as XML.
    {"plist_openstep", withFile(records, openStep, carobReads), "libplist",
     withFile(records, xml, libplistReads), 100'000},
    {"plist_gzip", withFile(records, xml, carobReads, Compression::gzip), "libplist",
     withFile(records, xml, libplistReadsGzip, Compression::gzip), 100'000},
    {"plist_convert_text", withFile(texts, binary, carobConverts), "libplist",
     withFile(texts, binary, libplistConverts), 10'000},
    {"plist_convert_blobs", withFile(blobs, binary, carobConverts), "libplist",
     withFile(blobs, binary, libplistConverts), 1'000},
};

} // namespace
} // namespace survey
