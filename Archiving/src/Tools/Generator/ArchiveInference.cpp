#include "Inference.h"
#include "SourceText.h"

#include <carob/Archiving/ArchivedObject.h>
#include <carob/Foundation.h>

#include <algorithm>
#include <map>
#include <unordered_set>

namespace carob::detail {

namespace {

struct SampleField {
    std::string key;
    SampleValues values = {};
    bool isEverInline = false;
    bool isEverReferenced = false;
};

struct SampleClass {
    std::string archiveName;
    SampleClass* base = nullptr;
    InferredClass* inferred = nullptr;
    std::vector<Ref<ArchivedObject>> instances = {};
    std::size_t instancesWithSubclasses = 0;
    std::vector<SampleField> fields = {};
    std::map<std::string, std::size_t> indexes = {};
    std::set<std::string> propertyNames = {}; ///< Includes inherited properties.
};

class ArchiveInference final : Inference {
public:
    explicit ArchiveInference(InferredModels& models) : models_(models) {}

    void run(const SampleValues& roots) {
        findInstances(roots);
        for (SampleClass* cls : order_)
            for (const Ref<ArchivedObject>& instance : cls->instances)
                for (const ArchivedField& field : instance->fields())
                    addField(*cls, field);
        for (SampleClass* cls : order_)
            declareProperties(*cls);
        models_.rootType = inferType(roots, {}, startingDepth);
    }

private:
    /// The collections in an archive may be cyclic, so types are inferred for only a few levels.
    static constexpr std::size_t startingDepth = maxTypeDepth - 3;

    void findInstances(const SampleValues& roots) {
        std::unordered_set<Word> observed;
        SampleValues pending;
        const auto add = [&](const Id& value) {
            if (isInstance(value.word()) && observed.insert(value.word()).second)
                pending.push_back(value);
        };
        std::ranges::for_each(roots, add);
        for (std::size_t next = 0; next < pending.size();
             ++next) { // NOLINT(modernize-loop-convert): it grows.
            const Id object = pending[next];
            if (object.is<ArchivedObject>())
                addInstance(object.as<ArchivedObject>());
            forEachReference(*toInstance(object.word()),
                             [&](Instance& referenced, FunctionRef<std::string()>) { add(&referenced); });
        }
    }

    void addInstance(const Ref<ArchivedObject>& instance) {
        const ArchivedClass& archived = instance->archivedClass();
        // The root of a NIBArchive is an NSObject with fields.
        if (!isDeclarable(archived.name) && archived.name != "NSObject")
            return;
        constexpr std::size_t maxChainLength = 32;
        SampleClass* base = nullptr;
        for (std::size_t i = std::min(archived.chain.size(), maxChainLength); i-- > 1;)
            if (isDeclarable(archived.chain[i]) && archived.chain[i] != archived.name)
                base = &findOrAddClass(archived.chain[i], base);
        SampleClass& cls = findOrAddClass(archived.name, base);
        cls.instances.push_back(instance);
        for (SampleClass* owner = &cls; owner; owner = owner->base)
            ++owner->instancesWithSubclasses;
    }

    static bool isDeclarable(const std::string& name) {
        return !name.empty() && name != "NSObject" && !name.starts_with("_NSKeyedCoder");
    }

    /// If archives disagree on the superclass, the first one is used.
    SampleClass& findOrAddClass(const std::string& name, SampleClass* base) {
        const auto [position, isNew] = classes_.try_emplace(name, SampleClass{name, base});
        SampleClass& cls = position->second;
        if (isNew) {
            const std::string identifier =
                reserveName(makeClassName(name.substr(name.rfind('.') + 1)), models_.names);
            cls.inferred = &models_.classes.emplace_back(InferredClass{identifier});
            cls.inferred->attributes.push_back("carob::ArchiveName<" + formatStringLiteral(name) + ">");
            if (base)
                cls.inferred->base = base->inferred->name;
            order_.push_back(&cls);
        }
        return cls;
    }

    /// Assigns `field` to the most general class that has its key. Unarchiving preserves keys that have no
    /// property.
    static void addField(SampleClass& cls, const ArchivedField& field) {
        const bool isPositional = field.key.starts_with('$') && !field.key.starts_with("$$");
        SampleClass* owner = &cls;
        for (SampleClass* ancestor = cls.base; ancestor; ancestor = ancestor->base)
            if (ancestor->indexes.contains(field.key))
                owner = ancestor;
        if (isPositional || (!owner->indexes.contains(field.key) && owner->fields.size() == maxPropertyCount))
            return;
        const auto [position, isNew] = owner->indexes.try_emplace(field.key, owner->fields.size());
        SampleField& observed =
            isNew ? owner->fields.emplace_back(SampleField{field.key}) : owner->fields[position->second];
        observed.values.push_back(field.value);
        if (!isAbsent(field.value))
            (isAbsent(field.storage) ? observed.isEverReferenced : observed.isEverInline) = true;
    }

    template <class T> static bool areAllPresent(const SampleValues& values) {
        return std::ranges::all_of(values, [](const Id& value) { return isAbsent(value) || value.is<T>(); });
    }

    void declareProperties(SampleClass& cls) {
        if (cls.base)
            cls.propertyNames = cls.base->propertyNames;
        for (SampleField& field : cls.fields) {
            const bool areNumbers = areAllPresent<Number>(field.values);
            const bool canBeInline =
                areNumbers || areAllPresent<Data>(field.values) || areAllPresent<String>(field.values);
            if (field.isEverInline && (field.isEverReferenced || !canBeInline))
                continue; // No property type would be archived in this form.
            if (field.values.size() < cls.instancesWithSubclasses)
                field.values.emplace_back();
            const bool isInlineByDefault = areNumbers && std::ranges::none_of(field.values, isAbsent);
            const std::string key = field.key.substr(field.key.starts_with("$$") ? 1 : 0);
            InferredProperty property{reserveName(makePropertyName(removePrefix(key)), cls.propertyNames),
                                      inferType(std::move(field.values), {}, startingDepth)};
            if (property.name != key)
                property.attributes.push_back("carob::ArchiveName<" + formatStringLiteral(key) + ">");
            if (field.isEverInline && (!isInlineByDefault || property.type == "carob::Number"))
                property.attributes.emplace_back("carob::ArchiveInline");
            if (areNumbers && field.isEverReferenced)
                property.attributes.emplace_back("carob::ArchiveAsObject");
            cls.inferred->properties.push_back(std::move(property));
        }
    }

    /// `NSFrame` and `NS.frame` both give `frame`.
    static std::string_view removePrefix(std::string_view key) {
        return key.starts_with("NS") && key.size() > 3 ? key.substr(2) : key;
    }

    std::string inferDictionaryType(const SampleValues& values, const std::string& nameHint,
                                    std::size_t depth) override {
        return inferMapType(values, nameHint, depth);
    }

    /// Returns a reference to the most derived class that all the objects share.
    std::string inferObjectType(const SampleValues& values) override {
        std::vector<const SampleClass*> shared;
        for (const Id& value : values) {
            const auto found = value.is<ArchivedObject>()
                                   ? classes_.find(value.as<ArchivedObject>()->archivedClass().name)
                                   : classes_.end();
            if (found == classes_.end())
                return "carob::Id";
            std::vector<const SampleClass*> chain;
            for (const SampleClass* cls = &found->second; cls; cls = cls->base)
                chain.insert(chain.begin(), cls);
            if (&value == values.data())
                shared = chain;
            shared.erase(std::ranges::mismatch(shared, chain).in1, shared.end());
        }
        return shared.empty() ? "carob::Id" : "carob::Ref<" + shared.back()->inferred->name + ">";
    }

    InferredModels& models_;
    std::map<std::string, SampleClass> classes_;
    std::vector<SampleClass*> order_; // Each after its base.
};

} // namespace

void inferFromArchives(const SampleValues& roots, InferredModels& models) {
    ArchiveInference(models).run(roots);
}

} // namespace carob::detail
