// Each job goes from a file's bytes to its result, as the command does. An item is a record of six fields.

#include "../Students.h"
#include "Survey.h"

#include <carob/Archiving.h>

#include <plist/plist.h>
#include <simdjson.h>

#include <cstring>
#include <memory>

namespace survey {
namespace {

using namespace carob;
using enum PropertyListFormat;
using Tree = simdjson::dom::element;

constexpr std::size_t maxRecordCount = 100'000;

using MakeFile = std::function<Data(std::size_t items)>;

MakeFile encodeRecordsAs(PropertyListFormat format) {
    return [format](std::size_t items) {
        return writePropertyList(fromJSON<Id>(toJSON(bench::makeStudents(items))), format);
    };
}

Data archiveRecords(std::size_t items) {
    return archive(bench::makeStudents(items));
}

template <class Work> Prepare prepareJob(const MakeFile& makeFile, Work work) {
    return [=](std::size_t items) -> Job { return [file = makeFile(items), work] { return work(file); }; };
}

std::uint64_t countOccurrences(std::string_view text, std::string_view part = "student-") {
    std::uint64_t count = 0;
    for (std::size_t at = 0; (at = text.find(part, at)) != std::string_view::npos; ++at)
        ++count;
    return count;
}

ValueGraph buildGraph(const Data& file) {
    return ValueGraph(readPropertyList(file));
}

/// Parses the file with simdjson, and passes its tree to `work`.
template <class Work> std::uint64_t parseWithSimdjson(const Data& file, Work work) {
    simdjson::dom::parser parser;
    return work(Tree(parser.parse(file.view().data(), file.size())));
}

template <class Work> Prepare prepareSimdjsonJob(Work work) {
    return prepareJob(encodeRecordsAs(json),
                      [work](const Data& file) { return parseWithSimdjson(file, work); });
}

/// Reads the file with libplist, changes it and writes it as XML.
Prepare prepareLibplistJob(const MakeFile& makeFile, void (*change)(plist_t) = nullptr) {
    return prepareJob(makeFile, [change](const Data& file) {
        plist_t root = nullptr;
        plist_from_memory(file.view().data(), static_cast<std::uint32_t>(file.size()), &root);
        const std::unique_ptr<void, void (*)(plist_t)> tree(root, plist_free);
        if (change)
            change(root);
        char* bytes = nullptr;
        std::uint32_t size = 0;
        plist_to_xml(root, &bytes, &size);
        const std::unique_ptr<char, void (*)(char*)> text(bytes, plist_to_xml_free);
        return countOccurrences({bytes, size});
    });
}

const Prepare rewrittenBySimdjson =
    prepareSimdjsonJob([](Tree tree) { return countOccurrences(simdjson::to_string(tree)); });

const Workload
    print("inspect_print",
          prepareJob(encodeRecordsAs(binary),
                     [](const Data& file) { return countOccurrences(treeText(buildGraph(file))); }),
          "libplist", prepareLibplistJob(encodeRecordsAs(binary)), maxRecordCount);

const Workload printArchive(
    "inspect_archive",
    prepareJob(archiveRecords, [](const Data& file) { return countOccurrences(treeText(buildGraph(file))); }),
    "libplist", prepareLibplistJob(archiveRecords), maxRecordCount);

const Workload
    untaggedJSON("inspect_plain_json",
                 prepareJob(encodeRecordsAs(json),
                            [](const Data& file) { return countOccurrences(plainJSON(buildGraph(file))); }),
                 "simdjson", rewrittenBySimdjson, maxRecordCount);

const Workload
    page("inspect_page",
         prepareJob(encodeRecordsAs(json),
                    [](const Data& file) { return countOccurrences(htmlPage(buildGraph(file), "")); }),
         "simdjson", rewrittenBySimdjson, maxRecordCount);

const Workload lossless("inspect_lossless",
                        prepareJob(archiveRecords,
                                   [](const Data& file) {
                                       const Dictionary form = losslessForm(ArchiveDocument::read(file));
                                       return countOccurrences(
                                           writePropertyList(form, json, {.taggedJSON = true}).view());
                                   }),
                        "libplist", prepareLibplistJob(archiveRecords), maxRecordCount);

const Workload get("inspect_get",
                   prepareJob(encodeRecordsAs(json),
                              [](const Data& file) {
                                  return buildGraph(file).query("7.age")[0].value.as<std::uint64_t>();
                              }),
                   "simdjson", prepareSimdjsonJob([](Tree tree) { return std::uint64_t(tree.at(7)["age"]); }),
                   maxRecordCount);

const Workload sum("inspect_sum",
                   prepareJob(encodeRecordsAs(json),
                              [](const Data& file) {
                                  return buildGraph(file).query("@sum.age")[0].value.as<std::uint64_t>();
                              }),
                   "simdjson", prepareSimdjsonJob([](Tree tree) {
                       std::uint64_t total = 0;
                       for (const Tree record : simdjson::dom::array(tree))
                           total += std::uint64_t(record["age"]);
                       return total;
                   }),
                   maxRecordCount);

const Workload
    diff("inspect_diff",
         prepareJob(encodeRecordsAs(json),
                    [](const Data& file) { return differences(buildGraph(file), buildGraph(file)).size(); }),
         "simdjson",
         prepareJob(encodeRecordsAs(json),
                    [](const Data& file) {
                        return parseWithSimdjson(file, [&](Tree one) {
                            return parseWithSimdjson(file, [&](Tree other) {
                                return simdjson::to_string(one) != simdjson::to_string(other);
                            });
                        });
                    }),
         maxRecordCount);

std::uint64_t renameOne(const Data& file) {
    return countOccurrences(applyEdit(file, {.keyPath = "7.name", .value = "Ada"}).view());
}

// simdjson cannot change a tree, so it only reads and writes the file, which keeps one more original name.
const Workload
    editJSON("edit_json", prepareJob(encodeRecordsAs(json), renameOne), "simdjson",
             prepareSimdjsonJob([](Tree tree) { return countOccurrences(simdjson::to_string(tree)) - 1; }),
             maxRecordCount);

void renameWithLibplist(plist_t records) {
    plist_dict_set_item(plist_array_get_item(records, 7), "name", plist_new_string("Ada"));
}

const Workload editXML("edit_xml", prepareJob(encodeRecordsAs(xml), renameOne), "libplist",
                       prepareLibplistJob(encodeRecordsAs(xml), renameWithLibplist), maxRecordCount);

// libplist's binary writer is quadratic, so here it writes XML.
const Workload editBinary("edit_binary", prepareJob(encodeRecordsAs(binary), renameOne), "libplist",
                          prepareLibplistJob(encodeRecordsAs(binary), renameWithLibplist), maxRecordCount);

const Workload editArchive("edit_archive",
                           prepareJob(archiveRecords,
                                      [](const Data& file) {
                                          return countOccurrences(
                                              applyEdit(file, {.keyPath = "7.age", .value = 99}).view());
                                      }),
                           "libplist", prepareLibplistJob(archiveRecords), maxRecordCount);

} // namespace
} // namespace survey
