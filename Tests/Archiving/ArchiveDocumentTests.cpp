#include "ArchiveFixtures.h"

#include <random>

namespace archive_document_tests {

using namespace archive_fixtures;

ArchiveDocument makeSampleDocument() {
    const auto li = citizen("Li", 20);
    const auto wang = citizen("Wang", 40);
    li->town = make<Town>();
    li->town()->name = "Suzhou";
    wang->town = li->town();
    return ArchiveDocument::read(archive(Dictionary{{"people", MutableArray{li, wang}},
                                                    {"note", MutableString("draft")},
                                                    {"order", OrderedSet{"a", "b"}},
                                                    {"by.id", Dictionary{{7, "seven"}}}}));
}

Id getValue(const ArchiveDocument& document, std::string_view path) {
    return document.valueForKeyPath(path).root();
}

TEST(ArchiveDocument, PreservesUnknownContent) {
    ArchiveBuilder file;
    file.document.setEnvelope({{"$archiver", "MSArchiver"}, {"$version", 100000}, {"extra", 1}});
    file.bare("unreachable");
    const Data bytes = file.finish(file.object("Thing", {{"self", ArchiveBuilder::uid(2)}}));
    for (const auto format : {PropertyListFormat::binary, PropertyListFormat::xml})
        EXPECT_EQ(readPropertyList(ArchiveDocument::read(bytes).write(format)), readPropertyList(bytes));
    EXPECT_FALSE(ArchiveDocument::isArchive(Dictionary{{"$top", 1}}));
    EXPECT_ERROR(syntax, "not a keyed archive", ArchiveDocument(Array{}));
}

TEST(ArchiveDocument, InterpretsRecords) {
    ArchiveBuilder file;
    const auto getIndex = ArchiveBuilder::numberOf;
    const Id base = file.object(
        "NSURL", {{"NS.base", ArchiveBuilder::uid(0)}, {"NS.relative", file.bare("http://a/b/")}});
    const Id url = file.object("NSURL", {{"NS.base", base}, {"NS.relative", file.bare("c")}});
    const Id old = file.object("NSMutableArray", {{"NS.object.0", url}, {"NS.object.1", base}});
    const Id malformed = file.object("NSUUID", {{"NS.uuidbytes", 1}});
    const Id cyclic = file.reserve();
    file.define(cyclic, "NSURL", {{"NS.base", cyclic}, {"NS.relative", file.bare("c")}});
    const ArchiveDocument& document = file.document;
    EXPECT_EQ(document.kindOf(0), RecordKind::nil);
    EXPECT_EQ(document.kindOf(getIndex(url)), RecordKind::value);
    EXPECT_EQ(document.valueOf(getIndex(url)).as<URL>().absoluteString(), "http://a/b/c");
    EXPECT_EQ(document.kindOf(getIndex(old)), RecordKind::array);
    EXPECT_EQ(document.contentsOf(getIndex(old)).objects, (std::vector{getIndex(url), getIndex(base)}));
    EXPECT_EQ(document.kindOf(getIndex(malformed)), RecordKind::object);
    EXPECT_EQ(document.kindOf(getIndex(cyclic)), RecordKind::object);
    EXPECT_ERROR(typeMismatch, "collection", (void)document.contentsOf(getIndex(url)));
    EXPECT_ERROR(outOfRange, "999", (void)document.kindOf(999));
}

TEST(ArchiveDocument, QueriesInstantiateNoClass) {
    const ArchiveDocument document = makeSampleDocument();
    EXPECT_EQ(getValue(document, "people.1.town.name"), "Suzhou");
    EXPECT_EQ(getValue(document, "people.@avg.age"), 30);
    EXPECT_TRUE(getValue(document, "people.0").is<ArchivedObject>());
    EXPECT_ERROR(undefinedKey, "height", getValue(document, "people.0.height"));
}

TEST(ArchiveDocument, EditsPreserveStorageAndSharing) {
    ArchiveDocument document = makeSampleDocument();
    document.setValueForKeyPath("people.0.town.name", "Wuxi");
    document.setValueForKeyPath("people.0.age", 21);
    document.setValueForKeyPath("note", "final");
    document.setValueForKeyPath("by\\.id.7", "VII");
    document.insertValueForKeyPath("order.1", "between");
    document.insertValueForKeyPath("people.2", citizen("Zhao"));
    document.insertValueForKeyPath("added", Date());
    const Data bytes = document.write();
    const auto root = unarchive<Dictionary>(bytes, {.allowedClasses = {Class::of<Citizen>()}});
    EXPECT_EQ(valueForKeyPath(root, "people.1.town.name"), "Wuxi");
    EXPECT_EQ(valueForKeyPath(root, "people.age"), (Array{21, 40, 30}));
    EXPECT_TRUE(root["note"].is<MutableString>() && root["note"] == "final" &&
                root["people"].is<MutableArray>());
    EXPECT_EQ(root["by.id"], (Dictionary{{7, "VII"}}));
    EXPECT_EQ(root["order"], (OrderedSet{"a", "between", "b"}));
    EXPECT_EQ(root["added"], Date());
    EXPECT_EQ(bytes.view().find("Suzhou"), std::string_view::npos);
}

TEST(ArchiveDocument, RemovalDeletesUnreachableRecords) {
    ArchiveDocument document = makeSampleDocument();
    document.removeValueForKeyPath("people.1");
    document.removeValueForKeyPath("people.0.age");
    document.removeValueForKeyPath("note");
    EXPECT_EQ(getValue(document, "people.name"), Array{"Li"});
    EXPECT_FALSE(getValue(document, "people.0").as<ArchivedObject>()->contains("age"));
    for (const std::string_view removedText : {"Wang", "draft"})
        EXPECT_EQ(document.write().view().find(removedText), std::string_view::npos);
}

TEST(ArchiveDocument, EditsReachInlineContainersAndTopLevelKeys) {
    ArchiveBuilder file;
    const Id thing =
        file.object("Thing", {{"parts", Array{file.bare("a")}}, {"table", Dictionary{{"n", Array{1, 2}}}}});
    file.document.setTop({{"thing", thing}, {"count", 1}});
    ArchiveDocument& document = file.document;
    document.insertValueForKeyPath("thing.parts.1", "b");
    document.setValueForKeyPath("thing.table.n.1", 5);
    document.setValueForKeyPath("count", 2);
    const auto fields = document.record(ArchiveBuilder::numberOf(document.top()["thing"])).as<Dictionary>();
    EXPECT_TRUE(fields["parts"].as<Array>()[1].is<Uid>());
    EXPECT_EQ(fields["table"], (Dictionary{{"n", Array{1, 5}}}));
    EXPECT_EQ(document.top()["count"], 2);
    EXPECT_EQ(getValue(document, "thing.parts"), (Array{"a", "b"}));
}

TEST(ArchiveDocument, FailedEditChangesNothing) {
    ArchiveDocument document = makeSampleDocument();
    const Data oldBytes = document.write();
    EXPECT_ERROR(outOfRange, "people.5", document.setValueForKeyPath("people.5.age", 1));
    EXPECT_ERROR(undefinedKey, "absent", document.setValueForKeyPath("absent.key", 1));
    EXPECT_ERROR(undefinedKey, "people.0.height", document.removeValueForKeyPath("people.0.height"));
    EXPECT_ERROR(invalidArgument, "already", document.insertValueForKeyPath("note", "x"));
    EXPECT_ERROR(typeMismatch, "no keys", document.setValueForKeyPath("people.0.name.first", "x"));
    EXPECT_ERROR(readOnly, "class", document.setValueForKeyPath("people.0.$class", "x"));
    EXPECT_EQ(document.write(), oldBytes);
}

TEST(ArchiveDocument, FailedMergeChangesNothing) {
    ArchiveDocument document = makeSampleDocument();
    document.setValueForKeyPath("owner", citizen("Zhao"));
    const Data oldBytes = document.write();
    const Dictionary values{{"note", "final"}, {"added", 1}, {"owner", Dictionary{{"$class", "Other"}}}};
    EXPECT_ERROR(readOnly, "class", document.mergeValuesForKeyPath("", values));
    EXPECT_TRUE(getValue(document, "added").isNil());
    EXPECT_EQ(document.write(), oldBytes);
}

TEST(ArchiveDocument, ResolvesDottedKeysAndSubscripts) {
    ArchiveDocument document = makeSampleDocument();
    document.setValueForKeyPath("by", Dictionary{});
    document.setValueForKeyPath("by.id.7", "VII");
    EXPECT_EQ(getValue(document, "by.id"), (Dictionary{{7, "VII"}}));
    EXPECT_EQ(getValue(document, "people[1].name"), "Wang");
}

TEST(ArchiveDocument, QueryDecodesOnlyItsResult) {
    ArchiveBuilder file;
    const Id damaged = file.object("Thing", {{"dangling", ArchiveBuilder::uid(999)}});
    file.document.setTop({{"root", file.object("Thing", {{"count", 1}, {"damaged", damaged}})}});
    EXPECT_EQ(getValue(file.document, "count"), 1);
    EXPECT_ERROR(outOfRange, "999", getValue(file.document, "damaged"));
}

TEST(ArchiveDocument, EditDoesNotCopyTheRecordTable) {
    ArchiveDocument document = makeSampleDocument();
    const Id* firstRecord = &document.record(0);
    document.setValueForKeyPath("people.0.age", 21);
    EXPECT_EQ(&document.record(0), firstRecord);
}

TEST(ArchiveDocument, EditsDoNotAffectCopies) {
    ArchiveDocument document;
    document.setTop({{"table", Dictionary{{"list", Array{1}}}}});
    document.insertValueForKeyPath("table.list.1", 2);
    const ArchiveDocument copy = document;
    const Id list = getValue(document, "table.list");
    document.removeValueForKeyPath("table.list.0");
    document.mergeValuesForKeyPath("", {{"table", Dictionary{{"count", 1}}}});
    EXPECT_EQ(getValue(document, "table"), (Dictionary{{"list", Array{2}}, {"count", 1}}));
    EXPECT_EQ(copy.top(), (Dictionary{{"table", Dictionary{{"list", Array{1, 2}}}}}));
    EXPECT_EQ(list, (Array{1, 2}));
}

TEST(ArchiveDocument, RandomEditsMatchCollections) {
    const MutableArray list;
    const MutableDictionary table;
    const Dictionary expected{{"list", list}, {"table", table}};
    ArchiveDocument document = ArchiveDocument::read(archive(expected));
    std::minstd_rand random(7);
    for (int step = 0; step < 1000; ++step) {
        const String value("value " + std::to_string(step));
        const std::string key = "key" + std::to_string(random() % 20);
        const std::size_t index = random() % (list.size() + 1);
        const std::string elementPath = "list." + std::to_string(index);
        if (const auto choice = random() % 5; choice == 0 && table.contains(key)) {
            document.removeValueForKeyPath("table." + key);
            table.remove(key);
        } else if (choice <= 1) {
            document.setValueForKeyPath("table." + key, value);
            table.set(key, value);
        } else if (choice == 2 || index == list.size()) {
            document.insertValueForKeyPath(elementPath, value);
            list.insert(index, value);
        } else if (choice == 3) {
            document.setValueForKeyPath(elementPath, value);
            list.replace(index, value);
        } else {
            document.removeValueForKeyPath(elementPath);
            list.removeAt(index);
        }
        ASSERT_EQ(getValue(document, "table." + key), table[key]);
        ASSERT_EQ(getValue(document, "list.@count"), list.size());
        if (step % 97 == 0) {
            ASSERT_EQ(getValue(document, ""), expected);
        }
    }
    EXPECT_EQ(unarchive<Dictionary>(document.write()), expected);
    EXPECT_EQ(document.size(), ArchiveDocument::read(archive(expected)).size());
}

Dictionary makeArchiveDictionary(const Id& root, const Array& objects) {
    return {{"$archiver", "NSKeyedArchiver"}, {"$top", Dictionary{{"root", root}}}, {"$objects", objects}};
}

TEST(ArchiveDocument, PreservesNonNilFirstRecord) {
    const Dictionary root{{"first", ArchiveBuilder::uid(0)}, {"second", ArchiveBuilder::uid(0)}};
    ArchiveDocument document(makeArchiveDictionary(ArchiveBuilder::uid(1), {"kept", root}));
    EXPECT_EQ(getValue(archiveFromLosslessForm(losslessForm(document)), "first"), "kept");
    document.setValueForKeyPath("second", Id());
    EXPECT_EQ(getValue(document, ""), (Dictionary{{"first", "kept"}, {"second", Null()}}));
    EXPECT_ERROR(invalidArgument, "object 0 represents nil", document.setRecord(0, "other"));
}

TEST(ArchiveDocument, RenumbersEnvelopeReferences) {
    const Dictionary root{{"gone", ArchiveBuilder::uid(2)}, {"note", ArchiveBuilder::uid(3)}};
    ArchiveDocument document(makeArchiveDictionary(ArchiveBuilder::uid(1), {"$null", root, "gone", "kept"})
                                 .merged(Dictionary{{"note", ArchiveBuilder::uid(3)}}));
    const auto getNote = [&] {
        return document.record(ArchiveBuilder::numberOf(document.envelope()["note"]));
    };
    document.removeValueForKeyPath("gone");
    EXPECT_EQ(getNote(), "kept");
    document.removeValueForKeyPath("note");
    EXPECT_EQ(getNote(), "kept");
    document.setTop({});
    document.removeUnreachable();
    EXPECT_EQ(getNote(), "kept");
}

TEST(ArchiveDocument, LosslessFormPreservesOrRejectsKeys) {
    const auto makeDocumentWithKey = [](const Id& key) {
        return ArchiveDocument(
            makeArchiveDictionary(ArchiveBuilder::uid(1), {"$null", Dictionary{{key, 1}}}));
    };
    for (const Id& key : Array{0.1, 7, true, Data("x")}) {
        const Data json = writePropertyList(losslessForm(makeDocumentWithKey(key)), PropertyListFormat::json,
                                            {.taggedJSON = true});
        EXPECT_EQ(archiveFromLosslessForm(readPropertyList(json, {.taggedJSON = true})).record(1),
                  makeDocumentWithKey(key).record(1));
    }
    EXPECT_ERROR(unsupported, "the key 0.1, a 32-bit real", (void)losslessForm(makeDocumentWithKey(0.1F)));
}

TEST(ArchiveDocument, RejectsReferenceAsKey) {
    const Dictionary root{{ArchiveBuilder::uid(2), 1}, {"name", 2}};
    ArchiveDocument document(makeArchiveDictionary(ArchiveBuilder::uid(1), {"$null", root, "key"}));
    EXPECT_ERROR(syntax, "a key that refers to object 2", (void)losslessForm(document));
    EXPECT_ERROR(syntax, "a key that refers to object 2", document.setValueForKeyPath("name", 3));
    EXPECT_ERROR(syntax, "a key that refers to object 2", document.removeUnreachable());
}

} // namespace archive_document_tests
