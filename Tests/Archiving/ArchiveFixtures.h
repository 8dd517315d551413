#pragma once

/// \file
/// Models and manually built archives for the keyed archive tests.

#include "Support/Errors.h"

#include <carob/Archiving.h>
#include <carob/Foundation.h>

#include <atomic>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace archive_fixtures {

using namespace carob;

/// Counts the live instances of the classes that hold one.
struct InstanceCounter {
    static inline std::atomic<int> liveCount{0};
    InstanceCounter() { ++liveCount; }
    InstanceCounter(const InstanceCounter&) = delete;
    ~InstanceCounter() { --liveCount; }
};

class Town : public Object {
    CAROB_CLASS_AS(Town, Object, "KATown")
public:
    CAROB_PROPERTY(name, std::string);
    InstanceCounter instanceCounter;
};

class Citizen : public Object {
    CAROB_CLASS_AS(Citizen, Object, "KACitizen")
public:
    CAROB_PROPERTY(name, std::string);
    CAROB_PROPERTY(age, int) = 18;
    CAROB_PROPERTY(town, Ref<Town>);
    CAROB_PROPERTY(mentor, Weak<Citizen>);
    CAROB_PROPERTY(selected, bool, Transient);
    InstanceCounter instanceCounter;
};

class Mayor : public Citizen {
    CAROB_CLASS_AS(Mayor, Citizen, "KAMayor")
public:
    CAROB_IVAR(term, int) = 0;
};

class Node : public Object {
    CAROB_CLASS_AS(Node, Object, "KANode")
public:
    CAROB_PROPERTY(number, int);
    CAROB_PROPERTY(next, Ref<Node>);
    CAROB_PROPERTY(children, std::vector<Ref<Node>>);
    CAROB_PROPERTY(parent, Weak<Node>);
    CAROB_PROPERTY(payload, Id);
    InstanceCounter instanceCounter;
};

inline Ref<Citizen> citizen(const std::string& name, int age = 30) {
    auto result = make<Citizen>();
    result->name = name;
    result->age = age;
    return result;
}

/// Builds an archive record by record, as another program might have written it.
struct ArchiveBuilder {
    ArchiveDocument document;

    static Id uid(ObjectIndex number) { return make<Uid>(number); }
    static ObjectIndex numberOf(const Id& reference) { return reference.as<Uid>()->value(); }

    Id bare(const Id& value) { return uid(document.addRecord(value)); }
    Id reserve() { return bare({}); }

    Id define(const Id& reference, const std::string& className, const Dictionary& fields) {
        const Id cls =
            bare(Dictionary{{"$classname", className}, {"$classes", Array{className, "NSObject"}}});
        document.setRecord(numberOf(reference), fields.merged(Dictionary{{"$class", cls}}));
        return reference;
    }
    Id object(const std::string& className, const Dictionary& fields = {}) {
        return define(reserve(), className, fields);
    }
    Id array(const Array& references, const std::string& className = "NSArray") {
        return object(className, {{"NS.objects", references}});
    }
    Data finish(const Id& root) {
        document.setTop({{"root", root}});
        return document.write();
    }
};

/// A stored archive, for inspecting the written records.
struct Written {
    explicit Written(const Data& bytes) : document(ArchiveDocument::read(bytes)) {}

    [[nodiscard]] Id follow(const Id& reference) const {
        return document.record(ArchiveBuilder::numberOf(reference));
    }
    [[nodiscard]] std::string classOf(const Id& reference) const {
        return document.classNameOf(ArchiveBuilder::numberOf(reference));
    }
    [[nodiscard]] Id rootReference() const { return document.top()["root"]; }
    [[nodiscard]] Dictionary root() const { return follow(rootReference()).as<Dictionary>(); }

    ArchiveDocument document;
};

template <class T> auto roundTrip(const T& value, PropertyListFormat format = PropertyListFormat::binary) {
    return unarchive<T>(archive(value, format));
}

} // namespace archive_fixtures
