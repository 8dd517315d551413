#include "ArchiveFixtures.h"

namespace keyed_archive_coding_tests {

using namespace archive_fixtures;

class Badge : public Object {
    CAROB_CLASS_AS(Badge, Object, "KABadge")
public:
    CAROB_PROPERTY(title, std::string);
    CAROB_PROPERTY(count, int, ArchiveAsObject, ArchiveName<"KACount">);
    Data picture;
    Weak<Citizen> owner;
    int first = 0;
    std::string second;

    CAROB_METHOD(void, encodeWithCoder, (Coder & coder) const) {
        coder.encodeProperties();
        coder.encodeBytes("$picture", picture);
        coder.encodeConditional("owner", owner.lock());
        coder.encode(first);
        coder.encode(second);
    }
    CAROB_METHOD(void, initWithCoder, (Coder & coder)) {
        coder.decodeProperties();
        picture = coder.decode<Data>("$picture");
        owner = coder.decode<Weak<Citizen>>("owner");
        first = coder.decode<int>();
        second = coder.decode<std::string>();
    }
};

/// Takes either a town or, failing that, a citizen.
class Either : public Object {
    CAROB_CLASS_AS(Either, Object, "KAEither")
public:
    CAROB_IVAR(value, Id);

    CAROB_METHOD(void, initWithCoder, (Coder & coder)) {
        try {
            value = coder.decode<Town>("value");
        } catch (const Error&) {
            value = coder.decode<Citizen>("value");
        }
    }
};

class Account : public Object {
    CAROB_CLASS_AS(Account, Object, "KAAccount", FormerName<"Bank.Customer">, ArchiveVersion<2>)
public:
    CAROB_PROPERTY(holder, std::string, FormerName<"owner">);
    CAROB_PROPERTY(cents, int);
    CAROB_PROPERTY(limit, int) = 5;
    CAROB_PROPERTY(linked, Ref<Account>);
    CAROB_PROPERTY(summary, std::string, Transient);

    void migrate(Coder& coder, int from) {
        if (from < 2)
            cents = coder.decode<int>("euros", 0) * 100;
        coder.discard("obsolete");
    }
    CAROB_METHOD(void, awakeAfterDecoding, ()) {
        summary = holder() + (linked() ? "+" + linked()->summary() : "");
    }
};

class Trap : public Object {
    CAROB_CLASS_AS(Trap, Object, "KATrap")
public:
    static inline int instanceCount = 0;
    Trap() { ++instanceCount; }
    CAROB_PROPERTY(label, std::string);
    CAROB_PROPERTY(anything, Ref<Object>);
    CAROB_METHOD(void, setCommand, (const std::string&)) { ADD_FAILURE() << "a key reached a method"; }
};

class Unbuildable : public Town {
    CAROB_CLASS_AS(Unbuildable, Town, "KAUnbuildable")
public:
    explicit Unbuildable(int) {}
};

class Sealed : public Object {
    CAROB_CLASS_AS(Sealed, Object, "KASealed")
    std::string secret_;
};

class Strict : public Object {
    CAROB_CLASS_AS(Strict, Object, "KAStrict")
public:
    CAROB_PROPERTY(id, int, Required);
    CAROB_PROPERTY(level, std::string, Atomic);
};

TEST(KeyedCoding, CustomCodingExtendsAutomaticCoding) {
    const auto badge = make<Badge>();
    const auto owner = citizen("Li");
    badge->title = "gold";
    badge->count = 3;
    badge->picture = Data("png");
    badge->owner = owner;
    badge->first = 7;
    badge->second = "eight";
    const Written written(archive(badge));
    EXPECT_EQ(written.root().keys(), (Array{"title", "KACount", "$$picture", "owner", "$0", "$1", "$class"}));
    EXPECT_EQ(written.root()["$$picture"], Data("png"));
    EXPECT_EQ(written.follow(written.root()["KACount"]), 3);

    const auto both =
        unarchive<Array>(archive(Array{badge, owner}), {.allowedClasses = {Class::of<Badge>()}});
    const auto decoded = both[0].as<Badge>();
    EXPECT_TRUE(decoded->title() == "gold" && decoded->count() == 3 && decoded->picture == Data("png"));
    EXPECT_TRUE(decoded->first == 7 && decoded->second == "eight");
    EXPECT_EQ(decoded->owner.lock(), both[1].as<Citizen>());
}

class Swatch : public Object {
    CAROB_CLASS_AS(Swatch, Object, "KASwatch")
public:
    CAROB_PROPERTY(space, std::optional<int>, ArchiveInline);
    CAROB_PROPERTY(alpha, std::optional<double>, ArchiveInline) = 1.0;
    CAROB_PROPERTY(rgb, Data, ArchiveInline);
};

TEST(KeyedCoding, InlineMembersAreInTheRecordOrAbsent) {
    const auto swatch = make<Swatch>();
    swatch->space = 2;
    swatch->alpha = std::nullopt;
    swatch->rgb = Data("1 0 0");
    const Written written(archive(swatch));
    EXPECT_EQ(written.root().keys(), (Array{"space", "rgb", "$class"}));
    EXPECT_EQ(written.root()["space"], 2);
    EXPECT_EQ(written.root()["rgb"], Data("1 0 0"));
    EXPECT_TRUE(isEqualByValue(roundTrip(swatch), swatch));
}

TEST(KeyedCoding, CoderCanRetryWithAnotherType) {
    const auto either = make<Either>();
    either->value = citizen("Li");
    EXPECT_EQ(roundTrip(either)->value.as<Citizen>()->name(), "Li");
}

TEST(KeyedCoding, TopLevelKeysShareObjects) {
    const auto li = citizen("Li");
    KeyedArchiver archiver;
    archiver.encode("first", li);
    archiver.encode("all", std::vector{li});
    archiver.encode("count", 1);
    archiver.encode("unkeyed");
    const Data bytes = archiver.finish();
    EXPECT_ERROR(invalidState, "finished", archiver.encode("late", 1));

    KeyedUnarchiver unarchiver(bytes);
    EXPECT_EQ(unarchiver.keys(), (std::vector<std::string>{"first", "all", "count", "$0"}));
    EXPECT_ERROR(typeMismatch, "first", (void)unarchiver.decode<int>("first"));
    EXPECT_EQ(unarchiver.decode<Citizen>("first"), unarchiver.decode<std::vector<Ref<Citizen>>>("all").at(0));
    EXPECT_EQ(unarchiver.decode<int>("count"), 1);
    EXPECT_EQ(unarchiver.decode<std::string>("$0"), "unkeyed");
    EXPECT_EQ(unarchiver.decode<int>("absent", 9), 9);
    EXPECT_ERROR(missingKey, "absent", (void)unarchiver.decode<int>("absent"));
    EXPECT_EQ(unarchive<Dictionary>(bytes).keys(), (Array{"first", "all", "count", "$0"}));
    EXPECT_ERROR(missingKey, "no root", (void)unarchive<Citizen>(bytes));
}

TEST(KeyedCoding, UnsupportedValueFailsTheArchive) {
    const auto node = make<Node>();
    node->children.append(make<Node>());
    node->children()[0]->payload = make<Sealed>();
    EXPECT_ERROR(unsupported, "children[0].payload: a KASealed", (void)archive(node));
    EXPECT_ERROR(unsupported, "a class", (void)archive(Id(Class::of<Node>())));

    KeyedArchiver archiver;
    archiver.encode("key", 1);
    EXPECT_ERROR(invalidArgument, "twice", archiver.encode("key", 2));
    EXPECT_ERROR(invalidState, "incomplete", (void)archiver.finish());
}

class Counter : public Object {
    CAROB_CLASS_AS(Counter, Object, "KACounter")
public:
    char count = 0;
};

class Marker : public Object {
    CAROB_CLASS_AS(Marker, Object, "KAMarker")
public:
    virtual ~Marker() = default;
};

class CountingMarker : public Marker {
    CAROB_CLASS_AS(CountingMarker, Marker, "KACountingMarker")
public:
    char count = 0;
};

TEST(KeyedCoding, UndeclaredStateIsRejected) {
    EXPECT_ERROR(unsupported, "a KACounter cannot be archived", (void)archive(make<Counter>()));
    EXPECT_ERROR(unsupported, "a KACountingMarker cannot be archived", (void)archive(make<CountingMarker>()));
    EXPECT_EQ(roundTrip(make<Marker>())->className(), "KAMarker");
}

TEST(KeyedCoding, NilRootDiffersFromInvalidInput) {
    const Data nil = archive(Id());
    EXPECT_TRUE(unarchive<Citizen>(nil).isNil());
    EXPECT_ERROR(syntax, "not a keyed archive", (void)unarchive<Id>(writePropertyList(Dictionary{{"a", 1}})));
    const Data complete = archive(citizen("Li"));
    for (std::size_t size = 0; size < complete.size(); ++size)
        EXPECT_THROW((void)unarchive<Citizen>(complete.slice({0, size})), Error) << size;
}

TEST(KeyedCoding, NestedArchiveStaysData) {
    const Data inner = archive(citizen("Li"));
    const auto decoded = roundTrip(Dictionary{{"nested", inner}})["nested"].as<Data>();
    EXPECT_EQ(decoded, inner);
    EXPECT_EQ(unarchive<Citizen>(decoded)->name(), "Li");
}

TEST(KeyedCoding, ReadsObjectiveCAndSwiftConventions) {
    ArchiveBuilder file;
    const auto li = unarchive<Citizen>(
        file.finish(file.object("App.KACitizen", {{"_name", file.bare("Li")}, {"_age", file.bare(41)}})));
    EXPECT_TRUE(li->name() == "Li" && li->age() == 41);
}

TEST(KeyedCoding, TypeErrorHasKeyPath) {
    const auto read = [](const Dictionary& fields) {
        ArchiveBuilder file;
        const Id invalid = file.object("KACitizen", fields);
        return unarchive<std::vector<Ref<Citizen>>>(
            file.finish(file.array({file.object("KACitizen"), invalid})));
    };
    EXPECT_ERROR(typeMismatch, "[1].age", read({{"age", 1.5}}));
    EXPECT_ERROR(typeMismatch, "[1].town", read({{"town", 3}}));
    EXPECT_ERROR(nilValue, "[1].name", read({{"name", ArchiveBuilder::uid(0)}}));
    ArchiveBuilder file;
    EXPECT_ERROR(missingKey, "id", (void)unarchive<Strict>(file.finish(file.object("KAStrict"))));
    const auto strict = make<Strict>();
    strict->level = "high";
    EXPECT_EQ(roundTrip(strict)->level(), "high");
}

TEST(KeyedSecurity, PropertyAcceptsOnlyItsClassHierarchy) {
    const auto withTown = [](const std::string& name) {
        ArchiveBuilder file;
        return unarchive<Citizen>(file.finish(file.object("KACitizen", {{"town", file.object(name)}})));
    };
    Trap::instanceCount = 0;
    EXPECT_ERROR(forbiddenClass, "town: expected KATown, and found an object of class KATrap",
                 withTown("KATrap"));
    EXPECT_ERROR(unknownClass, "Village", withTown("Village"));
    EXPECT_ERROR(unsupported, "town: KAUnbuildable cannot be constructed", withTown("KAUnbuildable"));
    EXPECT_EQ(Trap::instanceCount, 0);
}

TEST(KeyedSecurity, UntypedValueInstantiatesOnlyAllowedClasses) {
    ArchiveBuilder file;
    const Data bytes = file.finish(file.object(
        "KANode",
        {{"payload", file.array({file.object("KATrap"), file.object("KANode"), file.object("String")})}}));
    Trap::instanceCount = 0;
    const auto payload = unarchive<Node>(bytes)->payload().as<Array>();
    EXPECT_TRUE(payload[0].is<ArchivedObject>() && payload[1].is<Node>() && payload[2].is<ArchivedObject>());
    EXPECT_ERROR(forbiddenClass, "payload[0]: the class KATrap",
                 (void)unarchive<Node>(bytes, {.refusesOtherClasses = true}));
    EXPECT_TRUE(Id(unarchive<Object>(bytes)).is<ArchivedObject>());
    EXPECT_ERROR(invalidArgument, "any class",
                 (void)unarchive<Id>(bytes, {.allowedClasses = {Class::of<Object>()}}));
    EXPECT_EQ(Trap::instanceCount, 0);
    EXPECT_TRUE(
        unarchive<Node>(bytes, {.allowedClasses = {Class::of<Trap>()}})->payload().as<Array>()[0].is<Trap>());
}

TEST(KeyedSecurity, KeysReachNoMethodTransientMemberOrClass) {
    ArchiveBuilder file;
    const int initialCount = InstanceCounter::liveCount;
    const auto trap = unarchive<Trap>(file.finish(file.object("KATrap", {{"command", file.bare("x")},
                                                                         {"anything", file.object("KATown")},
                                                                         {"extra", file.object("KATown")}})));
    EXPECT_EQ(InstanceCounter::liveCount, initialCount);
    EXPECT_TRUE(Id(trap->anything()).is<ArchivedObject>());
    EXPECT_FALSE(unarchive<Citizen>(file.finish(file.object("KACitizen", {{"selected", true}})))->selected());
}

TEST(SchemaEvolution, OlderVersionIsMigrated) {
    ArchiveBuilder file;
    const Id linked = file.object("Bank.Customer", {{"owner", file.bare("Wang")}});
    const auto account = unarchive<Account>(file.finish(file.object(
        "Bank.Customer", {{"owner", file.bare("Li")}, {"euros", 3}, {"obsolete", 1}, {"linked", linked}})));
    EXPECT_TRUE(account->holder() == "Li" && account->cents() == 300 && account->limit() == 5);
    EXPECT_EQ(account->summary(), "Li+Wang");
    EXPECT_EQ(Written(archive(account)).root().keys(),
              (Array{"holder", "cents", "limit", "linked", "KAAccount.version", "$class"}));
    EXPECT_EQ(roundTrip(account)->cents(), 300);
}

TEST(SchemaEvolution, NewerVersionIsPreserved) {
    ArchiveBuilder file;
    const auto account =
        unarchive<Account>(file.finish(file.object("KAAccount", {{"KAAccount.version", 3}, {"iban", 7}})));
    const Written written(archive(account));
    EXPECT_EQ(written.root()["KAAccount.version"], 3);
    EXPECT_EQ(written.root()["iban"], 7);
}

TEST(SchemaEvolution, ClassNamesAndHintsResolveClasses) {
    const Data bytes = archive(citizen("Li"), {.classNames = {{Class::of<Citizen>(), "App.Person"}}});
    EXPECT_ERROR(unknownClass, "App.Person", (void)unarchive<Citizen>(bytes));
    EXPECT_TRUE(unarchive<Id>(bytes, {.classNames = {{"App.Person", Class::of<Mayor>()}}}).is<Mayor>());
    const auto hinted =
        make<ArchivedObject>(ArchivedClass{"Governor", {"Governor", "NSObject"}, {"KAMayor"}});
    EXPECT_EQ(unarchive<Citizen>(archive(hinted))->className(), "KAMayor");
}

} // namespace keyed_archive_coding_tests
