#include "ObservedModels.h"
#include "Support/Errors.h"

namespace observed_key_resolution_tests {

using namespace observed;

class Article : public Object {
    CAROB_CLASS_AS(Article, Object, "ObservedArticle")
public:
    CAROB_IVAR(_tags, MutableSet);
    CAROB_IVAR(_codes, std::set<int>);
    CAROB_IVAR(labels_, Set);
    CAROB_IVAR(_isDraft, bool) = false;
    CAROB_PROPERTY(isPublic, bool);
    CAROB_PROPERTY(spots, std::vector<Spot>);
    CAROB_PROPERTY(related, Ref<Assorted>);
};

TEST(ObservedIvars, SetEditsReportTheirElements) {
    for (const char* key : {"tags", "codes", "labels"}) {
        const auto article = make<Article>();
        std::vector<Change> changes;
        const Subscription subscription =
            observe(article, key, [&](const Change& change) { changes.push_back(change); });
        const SetProxy proxy = article->mutableSetValueForKey(key);
        proxy.add(1);
        proxy.add(2);
        proxy.remove(1);
        ASSERT_EQ(changes.size(), 3U) << key;
        EXPECT_EQ(changes[0].kind(), ChangeKind::insertion) << key;
        EXPECT_EQ(changes[0].newValue(), Set{1}) << key;
        EXPECT_EQ(changes[2].kind(), ChangeKind::removal) << key;
        EXPECT_EQ(changes[2].oldValue(), Set{1}) << key;
    }
}

TEST(ObservedIvars, KeyWithoutIsPrefixIsReported) {
    const auto article = make<Article>();
    Log log;
    const Subscription subscriptions[]{observe(article, "draft", log.handler()),
                                       observe(article, "public", log.handler())};
    article->setValueForKey("draft", true);
    article->isPublic = true;
    EXPECT_EQ(log.take(), (Lines{"draft false>true", "public false>true"}));
}

TEST(ChangeValues, DoNotAliasMutableCollection) {
    const auto article = make<Article>();
    article->related = make<Assorted>();
    std::vector<std::pair<Change, std::string>> changes;
    const auto describeValues = [](const Change& change) {
        return describe(change.oldValue()) + describe(change.newValue());
    };
    const auto record = [&](const Change& change) { changes.emplace_back(change, describeValues(change)); };
    const Subscription subscriptions[]{
        observe(article->related(), "list", record, {.initial = true, .prior = true}),
        observe(article, "related.list", record, {.initial = true, .prior = true})};
    article->related->list.modify([](MutableArray& list) { list.append(1); });
    article->related->list = MutableArray{2};
    batchChanges([&] { article->related->list.append(3); });
    article->related->list.append(4);
    EXPECT_EQ(changes.size(), 18U);
    for (const auto& [change, text] : changes)
        EXPECT_EQ(describeValues(change), text);
}

TEST(ObservedPaths, UnknownStructFieldIsUndefinedKey) {
    const auto article = make<Article>();
    for (const char* path : {"spots.z", "spots[0].z", "spots.@sum.z", "related.spot.z", "related.byName.a.z"})
        EXPECT_ERROR(undefinedKey, "no key 'z'", (void)observe(article, path, [](const Change&) {}));
}

TEST(ObservedPaths, AcceptSubscripts) {
    const auto article = make<Article>();
    Log log;
    const Subscription subscription = observe(article, "spots[0].x", log.handler());
    article->spots.append({1.5, 0});
    EXPECT_EQ(log.take(), Lines{"spots[0].x nil>1.5"});
}

class Settings : public Object {
    CAROB_CLASS_AS(Settings, Object, "ObservedSettings")
public:
    CAROB_CLASS_METHOD(bool, acceptsDottedKeys, ()) { return true; }
    CAROB_METHOD_AS(Id, getEntry, "valueForKey:", (const std::string& key) const) { return entries_[key]; }
    CAROB_METHOD_AS(void, setEntry, "setValue:forKey:", (const Id& value, const std::string& key)) {
        changeValueForKey(this, key, [&] { entries_.set(key, value); });
    }

private:
    MutableDictionary entries_;
};

TEST(DottedKeys, AreObserved) {
    const auto settings = make<Settings>();
    Log log;
    const Subscription subscriptions[]{observe(settings, "org.example.flag", log.handler()),
                                       observe(settings, "main.window.v", log.handler())};
    const auto window = make<Node>(1);
    settings->setEntry(1, "org.example.flag");
    settings->setEntry(2, "org.example.flag");
    settings->setEntry(window, "main.window");
    window->v = 2;
    EXPECT_EQ(log.take(), (Lines{"org.example.flag nil>1", "org.example.flag 1>2", "main.window.v nil>1",
                                 "main.window.v 1>2"}));
}

TEST(DottedKeys, AreReadWrittenAndBound) {
    const auto settings = make<Settings>();
    const auto node = make<Node>(3);
    const Subscription binding = bindTwoWay(settings, "org.example.count", node, "v");
    EXPECT_EQ(settings->getEntry("org.example.count"), 3);
    settings->setEntry(4, "org.example.count");
    EXPECT_EQ(node->v(), 4);

    settings->setEntry(Dictionary{{"width", 1}}, "main.window");
    settings->setValueForKeyPath("main.window.width", 2);
    EXPECT_EQ(settings->getEntry("main.window"), (Dictionary{{"width", 2}}));
    EXPECT_TRUE(Predicate("main.window.width == 2 AND org.example.count == 4")(settings));
}

} // namespace observed_key_resolution_tests
