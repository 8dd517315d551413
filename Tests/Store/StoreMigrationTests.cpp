#include "StoreFixture.h"

namespace store_tests {

using StoreMigrations = StoreFixture;

class PetV1 : public Object {
    CAROB_CLASS(PetV1, Object, ArchiveName<"Pet">)
public:
    CAROB_PROPERTY(id, int, PrimaryKey);
    CAROB_PROPERTY(name, std::string, Indexed);
    CAROB_PROPERTY(age, int);
    CAROB_PROPERTY(friends, std::vector<Ref<PetV1>>);
};

class PetV2 : public Object {
    CAROB_CLASS(PetV2, Object, ArchiveName<"Animal">, FormerName<"Pet">)
public:
    CAROB_PROPERTY(id, int, PrimaryKey);
    CAROB_PROPERTY(nickname, std::string, FormerName<"name">);
    CAROB_PROPERTY(age, std::optional<double>);
    CAROB_PROPERTY(companions, std::vector<Ref<PetV2>>, FormerName<"friends">);
    CAROB_PROPERTY(sound, std::string) = "it's quiet";
    CAROB_PROPERTY(toys, std::vector<std::string>) = std::vector<std::string> { "ball" };
};

class DogV2 : public PetV2 {
    CAROB_CLASS(DogV2, PetV2)
public:
    CAROB_PROPERTY(license, int, Unique);
};

class NarrowPet : public Object {
    CAROB_CLASS(NarrowPet, Object, ArchiveName<"Pet">)
public:
    CAROB_PROPERTY(id, int, PrimaryKey);
    CAROB_PROPERTY(added, int);
    CAROB_PROPERTY(age, std::int8_t);
};

class TimedPet : public Object {
    CAROB_CLASS(TimedPet, Object, ArchiveName<"Pet">)
public:
    CAROB_PROPERTY(id, int, PrimaryKey);
    CAROB_PROPERTY(age, std::chrono::days);
};

TEST_F(StoreMigrations, OlderAndNewerProgramsShareAFile) {
    saveObjects({fromJSON<PetV1>(R"({"id": 1, "name": "Rex", "age": 3, "friends": [{"id": 2}]})")});
    {
        ObjectStore newer(path);
        const auto pet = newer.find<PetV2>(1);
        EXPECT_EQ(pet->nickname(), "Rex");
        EXPECT_EQ(pet->age(), 3.0);
        EXPECT_EQ(pet->companions().at(0)->sound(), "it's quiet");
        EXPECT_THAT(pet->toys(), ElementsAre("ball"));
        newer.insert(fromJSON<DogV2>(R"({"id": 3, "license": 77, "age": 1})"));
        pet->companions()[0]->age = 0;
        newer.save();
    }
    {
        ObjectStore older(path);
        EXPECT_EQ(older.find<PetV1>(1)->friends().size(), 1U);
        older.find<PetV1>(3)->name = "Fido";
        older.insert(fromJSON<PetV1>(R"({"id": 4})"));
        older.remove(older.find<PetV1>(2));
        older.save();
    }
    const ObjectStore newer(path);
    EXPECT_EQ(newer.find<DogV2>(3)->nickname(), "Fido");
    EXPECT_EQ(newer.find<DogV2>(3)->license(), 77);
    EXPECT_EQ(newer.find<PetV2>(4)->sound(), "it's quiet");
    EXPECT_TRUE(newer.find<PetV2>(1)->companions().empty());
}

TEST_F(StoreMigrations, LossyChangeNamesTheColumnAndChangesNothing) {
    saveObjects({fromJSON<PetV1>(R"({"id": 1, "age": 300})")});
    const std::string schema = runSQL("SELECT sql FROM sqlite_schema");
    EXPECT_ERROR(typeMismatch, path + ": Pet.age: changing", (void)ObjectStore(path).count<NarrowPet>());
    EXPECT_ERROR(typeMismatch, "Pet.age: the column holds int", (void)ObjectStore(path).count<TimedPet>());
    EXPECT_EQ(runSQL("SELECT sql FROM sqlite_schema"), schema);
}

TEST_F(StoreMigrations, StepRunsOnceInOneTransaction) {
    saveObjects({fromJSON<PetV1>(R"({"id": 1, "age": 2})")});
    std::vector<int> versions;
    std::string lastStatement = "not SQL";
    const StoreOptions options{.version = 2, .migrate = [&](StoreMigration& migration) {
                                   versions.push_back(migration.fromVersion());
                                   migration.execute("ALTER TABLE Pet RENAME COLUMN age TO years");
                                   migration.updateSchema<TimedPet>();
                                   migration.execute("UPDATE Pet SET age = years * ?", {365});
                                   migration.execute(lastStatement);
                               }};
    EXPECT_ERROR(invalidArgument, "syntax error", ObjectStore(path, options));
    EXPECT_EQ(runSQL("SELECT age FROM Pet"), "2");
    lastStatement = "ALTER TABLE Pet DROP COLUMN years";
    for (int round = 0; round < 2; ++round)
        EXPECT_EQ(ObjectStore(path, options).find<TimedPet>(1)->age(), std::chrono::days(730));
    EXPECT_THAT(versions, ElementsAre(0, 0));
}

} // namespace store_tests
