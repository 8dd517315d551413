#include "RecoveryArchive.h"

#include <carob/Archiving/ArchivedObject.h>
#include <carob/Archiving/KeyedArchiver.h>
#include <carob/Foundation.h>
#include <carob/Runtime/detail/IvarAccess.h>

#include <unordered_map>

namespace carob::detail {
namespace {

/// Mirrors a model as ArchivedObjects, which run none of the model's code when they are archived.
class RecoveryMirror {
public:
    RecoveryMirror() = default;
    RecoveryMirror(const RecoveryMirror&) = delete;
    RecoveryMirror& operator=(const RecoveryMirror&) = delete;
    ~RecoveryMirror() {
        for (const auto& [original, mirror] : objects_) // Breaks the cycles.
            mirror->fields().clear();
    }

    Id mirrorGraph(const Id& root) {
        Id result = mirrorValue(root, 0);
        for (std::size_t i = 0; i < objects_.size(); ++i) { // NOLINT(modernize-loop-convert): it grows.
            const auto [original, mirror] = objects_[i];
            copyMembers(original, *mirror);
        }
        return result;
    }

private:
    static constexpr int maxCollectionDepth = 256;

    /// Each failed attempt may have encoded most of the graph, so their number is bounded.
    static constexpr int maxFailedCoderCount = 64;

    static std::string getArchiveName(std::span<const Attribute> attributes, std::string_view name) {
        const Attribute* attribute = findAttribute(attributes, "archiveName");
        return std::string(attribute ? attribute->value : name);
    }

    static bool isArchivable(const Id& value) noexcept {
        try {
            return value.is<String>() || value.is<Number>() || !archive(value).empty();
        } catch (...) {
            return false;
        }
    }

    Id mirrorValue(const Id& value, int depth) {
        if (!Receiver(value).instance())
            return value;
        const auto [entry, isNew] = mirrors_.try_emplace(value.word(), value, Id());
        Id& mirror = entry->second.second; // It stays nil for a collection that contains itself.
        if (!isNew)
            return mirror;
        const Class cls = originalClassOf(value);
        if (getCollectionKind(value) != CollectionKind::none && !value.is<CountedSet>())
            mirror = depth < maxCollectionDepth ? mirrorCollection(value, depth + 1) : Id();
        else if (cls.isMetaclass() || cls.ivars().empty())
            mirror = isArchivable(value) ? value : Id();
        else
            mirror = hasWorkingCoder(value) ? value : addMirrorObject(value);
        return mirror;
    }

    bool hasWorkingCoder(const Id& object) {
        if (failedCoderCount_ == maxFailedCoderCount ||
            !originalClassOf(object).instancesRespondTo("encodeWithCoder:"))
            return false;
        if (isArchivable(object))
            return true;
        ++failedCoderCount_;
        return false;
    }

    Id mirrorCollection(const Id& collection, int depth) {
        const auto mirrorElement = [&](const Id& element) {
            Id mirror = mirrorValue(element, depth);
            return mirror.isNil() ? Id(Null()) : mirror;
        };
        if (collection.is<Dictionary>()) {
            const MutableDictionary entries;
            for (const auto& [key, value] : collection.as<Dictionary>())
                entries.set(mirrorElement(key), mirrorElement(value));
            return entries;
        }
        const auto mirrorElements = [&]<class Collection>(const Collection& elements) {
            std::vector<Id> mirrors;
            for (const Id& element : elements)
                mirrors.push_back(mirrorElement(element));
            return Id(Collection::fromRange(mirrors));
        };
        return collection.is<Set>()          ? mirrorElements(collection.as<Set>())
               : collection.is<OrderedSet>() ? mirrorElements(collection.as<OrderedSet>())
                                             : mirrorElements(collection.as<Array>());
    }

    Id addMirrorObject(const Id& object) {
        ArchivedClass description;
        for (Class cls = originalClassOf(object); cls && cls != Class::of<Object>(); cls = cls.superclass())
            description.chain.push_back(getArchiveName(cls.attributes(), cls.name()));
        description.chain.emplace_back("NSObject");
        description.name = description.chain.front();
        return objects_.emplace_back(object, make<ArchivedObject>(std::move(description))).second;
    }

    void copyMembers(const Id& object, ArchivedObject& mirror) {
        for (const Member& ivar : originalClassOf(object).ivars()) {
            try {
                if (!ivar.isTransient)
                    mirror.set(getArchiveName(ivar.attributes, ivar.name),
                               mirrorValue(
                                   box(*ivar.type, IvarReader(*Receiver(object).instance(), ivar).get()), 0));
            } catch (...) { // NOLINT(bugprone-empty-catch): the other members are still worth recovering.
            }
        }
        for (Class cls = originalClassOf(object); cls; cls = cls.superclass())
            if (const Attribute* version = findAttribute(cls.attributes(), "archiveVersion"))
                mirror.set(getArchiveName(cls.attributes(), cls.name()) + ".version",
                           static_cast<const VersionDetails*>(version->details)->version);
    }

    /// Each original with its mirror. Retaining the original keeps its address from being reused.
    std::unordered_map<Word, std::pair<Id, Id>> mirrors_;
    std::vector<std::pair<Id, Ref<ArchivedObject>>> objects_;
    int failedCoderCount_ = 0;
};

} // namespace

Data createRecoveryArchive(const Id& model) {
    RecoveryMirror mirror;
    return archive(mirror.mirrorGraph(model));
}

} // namespace carob::detail
