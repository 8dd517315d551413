#include "MappingPlan.h"

#include "ErrorPaths.h"
#include "MappingScalars.h"
#include "PlanCache.h"
#include "Streaming/NumberText.h"

#include <carob/Foundation/Boxing.h>
#include <carob/Foundation/KeyValueCoding.h>
#include <carob/Foundation/Null.h>
#include <carob/Foundation/detail/ASCII.h>
#include <carob/Runtime/detail/Assert.h>
#include <carob/Runtime/detail/IvarAccess.h>

#include <algorithm>
#include <bit>

namespace carob::detail {

namespace {

const Attribute* findInheritedAttribute(Class cls, std::string_view name) {
    for (; cls; cls = cls.superclass())
        if (const Attribute* found = findAttribute(cls.attributes(), name))
            return found;
    return nullptr;
}

std::string_view getDiscriminatorValue(Class cls) {
    const Attribute* value = findAttribute(cls.attributes(), "discriminatorValue");
    return value ? value->value : cls.name();
}

std::optional<DateEncoding> getDateEncoding(const Attribute* attribute) {
    if (!attribute)
        return std::nullopt;
    if (attribute->value == ISO8601Dates::attribute.value)
        return DateEncoding::iso8601;
    if (attribute->value == ReferenceSeconds::attribute.value)
        return DateEncoding::referenceSeconds;
    return attribute->value == EpochSeconds::attribute.value ? DateEncoding::epochSeconds
                                                             : DateEncoding::epochMilliseconds;
}

/// Whether `type` is a weak reference or a container of weak references.
bool containsOnlyWeak(const Type& type) {
    return type.kind == TypeKind::weak ||
           (type.container && (containsOnlyWeak(*type.element) || (type.key && containsOnlyWeak(*type.key))));
}

bool canCatchAll(const Type& type) {
    if (type.kind == TypeKind::map)
        return type.key->kind == TypeKind::string && *type.element == typeOf<Id>();
    return type == typeOf<Dictionary>() || type == typeOf<MutableDictionary>();
}

/// Whether values of `type` are written as numbers or booleans.
bool isWrittenAsNumber(const Type& type) {
    if (type.kind == TypeKind::optional || type.kind == TypeKind::represented)
        return isWrittenAsNumber(*type.element);
    return (isScalar(type) && type.cases.empty()) || type == typeOf<Number>();
}

KeyEntry& findOrAddEntry(KeyGroup& group, const std::string& key) {
    const auto found = std::ranges::find(group.entries, key, &KeyEntry::key);
    return found != group.entries.end() ? *found : group.entries.emplace_back(key);
}

/// Returns a field other than `field` at or below `entry`, or null.
const MappedField* findOtherField(const KeyEntry& entry, const MappedField& field) {
    if (entry.field && entry.field != &field)
        return entry.field;
    if (entry.group)
        for (const KeyEntry& inner : entry.group->entries)
            if (const MappedField* other = findOtherField(inner, field))
                return other;
    return nullptr;
}

/// The keys of the program's Discriminator attributes. Their text is static.
struct DiscriminatorKeys {
    Mutex lock;
    std::vector<std::string_view> keys CAROB_GUARDED_BY(lock);

    static DiscriminatorKeys& getShared() {
        static auto& shared = *new DiscriminatorKeys;
        return shared;
    }
};

} // namespace

DiscriminatorId internDiscriminatorKey(std::string_view key) {
    DiscriminatorKeys& table = DiscriminatorKeys::getShared();
    const MutexLock guard(table.lock);
    if (!std::ranges::contains(table.keys, key))
        table.keys.push_back(key);
    return static_cast<DiscriminatorId>(std::ranges::find(table.keys, key) - table.keys.begin() + 1);
}

std::string_view getDiscriminatorKey(DiscriminatorId id) {
    DiscriminatorKeys& table = DiscriminatorKeys::getShared();
    const MutexLock guard(table.lock);
    return table.keys[id - 1U];
}

const void* MappedField::readValue(const void* base, AnyValue& temporary) const {
    if (!member || !member->isAtomic)
        return static_cast<const char*>(base) + offset;
    temporary = AnyValue(*type, IvarReader(getValueAt<const Instance>(base), *member).get());
    return temporary.get();
}

Id MappedField::boxValue(const void* base) const {
    AnyValue temporary;
    return box(*type, readValue(base, temporary));
}

KeyEntry::KeyEntry(const std::string& text) : expected(text), key(text), shortKey(text) {}

std::optional<std::size_t> parseIndexKey(std::string_view key) noexcept {
    constexpr std::size_t maxDigitCount = 9;
    return key.size() > maxDigitCount || (key.size() > 1 && key.front() == '0') ? std::nullopt
                                                                                : indexInKey(key);
}

void KeyGroup::finish() {
    std::size_t indexKeyCount = 0;
    bool writesOnlyIndexes = true;
    for (const KeyEntry& entry : entries) {
        if (const std::optional<std::size_t> index = parseIndexKey(entry.key);
            index && !entry.isDiscriminator) {
            ++indexKeyCount;
            indexCount = std::max(indexCount, *index + 1);
        } else if (entry.writesField || entry.writesGroup || entry.isDiscriminator) {
            writesOnlyIndexes = false;
        }
    }
    containsIndexKey = indexKeyCount != 0;
    canBeArray = containsIndexKey && writesOnlyIndexes;
    isArrayByDefault = canBeArray && !keyPath.empty() && indexCount - indexKeyCount <= maxPaddingCount;

    slots.resize(std::bit_ceil(4 * entries.size()));
    for (KeyEntry& entry : entries) {
        entry.nextEntry = &entry == &entries.back() ? &entries.front() : &entry + 1;
        if (entry.group) {
            entry.group->keyPath = keyPath;
            appendPathKey(entry.group->keyPath, entry.key);
            entry.group->finish();
            containsIndexKey |= entry.group->containsIndexKey;
        } else if (entry.field && entry.field->isFastPath && !entry.isDiscriminator) {
            entry.fastPathType = entry.field->type;
            entry.offset = entry.field->offset;
            entry.rankIndex = entry.field->rankIndex;
        }
        // find() relies on an empty slot to end its probe sequence.
        CAROB_ASSERT(slots.size() > entries.size());
        std::size_t slot = hashKey(entry.key, entry.shortKey);
        while (slots[slot & (slots.size() - 1)])
            ++slot;
        slots[slot & (slots.size() - 1)] = &entry;
    }
}

MappingPlan::MappingPlan(Class mapped, KeyStyle style)
    : cls(mapped), form(getValueForm(mapped)), name(mapped.name()), keys(style) {
    if (form.category != ValueCategory::model)
        return;
    applyKeyStyleAttribute();
    if (const Attribute* key = findTypeAttribute("discriminator")) {
        discriminator = key->value;
        discriminatorValue = getDiscriminatorValue(cls);
        declaresDiscriminator = findAttribute(cls.attributes(), "discriminator") == key;
        findOrAddEntry(root, std::string(key->value)).isDiscriminator = true;
    }
    checkKeyForAttributes();
    fields.reserve(cls.ivars().size());
    for (const Member& member : cls.ivars())
        if (!member.isTransient)
            addField({.name = member.name, .type = member.type, .member = &member, .offset = member.offset},
                     member.attributes);
    root.finish();
    attachWritePlans(root, keys);
    isStateless = !root.entries.empty() && ranked.empty() && !catchAll;
    if (discriminator)
        chooseDiscriminatorForm(findAttribute(cls.attributes(), "discriminatorValue"));
}

MappingPlan::MappingPlan(const Type& record, Styles styles)
    : name(record.name()), keys(styles.keys), record_(&record) {
    applyKeyStyleAttribute();
    if (styles.discriminatorId != 0)
        discriminator = getDiscriminatorKey(styles.discriminatorId);
    else if (const Attribute* key = findTypeAttribute("discriminator"))
        discriminator = key->value;
    const Attribute* valueAttribute = findTypeAttribute("discriminatorValue");
    if (discriminator) {
        discriminatorValue = valueAttribute ? valueAttribute->value : record.structName;
        findOrAddEntry(root, std::string(*discriminator)).isDiscriminator = true;
    }
    checkKeyForAttributes();
    const AnyValue sample(record);
    fields.reserve(record.fields.size());
    for (const RecordField& field : record.fields)
        if (!field.isTransient)
            addField({.name = field.name,
                      .type = field.type,
                      .offset =
                          static_cast<char*>(field.address(sample.get())) - static_cast<char*>(sample.get())},
                     field.attributes);
    root.finish();
    attachWritePlans(root, keys);
    // The name of a struct's field is not a key path.
    root.canBeArray = root.canBeArray && record.hasFieldAttributes;
    isStateless = !root.entries.empty() && ranked.empty() && !catchAll;
    if (discriminator)
        chooseDiscriminatorForm(valueAttribute);
}

const Attribute* MappingPlan::findTypeAttribute(std::string_view attributeName) const {
    return record_ ? findAttribute(record_->attributes, attributeName)
                   : findInheritedAttribute(cls, attributeName);
}

/// Returns the KeyFor attributes, starting with those of the most derived type.
std::vector<const Attribute*> MappingPlan::listKeyForAttributes() const {
    std::vector<const Attribute*> found;
    const auto collect = [&](std::span<const Attribute> attributes) {
        for (const Attribute& attribute : attributes)
            if (attribute.name == "keyFor")
                found.push_back(&attribute);
    };
    if (record_)
        collect(record_->attributes);
    for (Class owner = cls; owner; owner = owner.superclass())
        collect(owner.attributes());
    return found;
}

void MappingPlan::applyKeyStyleAttribute() {
    if (const Attribute* own = findTypeAttribute("keyStyle"))
        keys = own->value == SnakeCase::attribute.value ? KeyStyle::snakeCase : KeyStyle::camelCase;
}

void MappingPlan::chooseDiscriminatorForm(const Attribute* valueAttribute) {
    canUnquoteDiscriminator =
        isJSONNumber(discriminatorValue) || discriminatorValue == "true" || discriminatorValue == "false";
    const MappedField* field = root.find(*discriminator)->field;
    isDiscriminatorUnquoted =
        canUnquoteDiscriminator &&
        ((valueAttribute && valueAttribute->details) ||
         (field && isWrittenAsNumber(field->converter ? *field->converter->representation : *field->type)));
}

/// Completes `declared`, which has its name, type and location, from its `attributes`, and adds it.
void MappingPlan::addField(MappedField declared, std::span<const Attribute> attributes) {
    const Attribute* converter = findAttribute(attributes, "converter");
    if (!converter && containsOnlyWeak(*declared.type))
        return;
    const auto paths = getKeyPaths(declared.name, attributes);
    const Attribute* dates = findAttribute(attributes, "dateStyle");
    const Attribute* discriminatorKey = findAttribute(attributes, "discriminator");
    declared.converter = converter ? static_cast<const ValueConverter*>(converter->details) : nullptr;
    declared.dates = getDateEncoding(dates ? dates : findTypeAttribute("dateStyle"));
    declared.discriminatorId = discriminatorKey ? internDiscriminatorKey(discriminatorKey->value) : 0;
    declared.path = paths.front();
    declared.index = fields.size();
    declared.isRequired = findAttribute(attributes, "required") != nullptr;
    declared.isFastPath = !(declared.member && declared.member->isAtomic) && !converter && paths.size() == 1;
    MappedField& field = fields.emplace_back(std::move(declared));
    if (findAttribute(attributes, "catchAll")) {
        if (catchAll || !canCatchAll(*field.type))
            throwUnmappable("only one property can be CatchAll, and its type must be a Dictionary or a map "
                            "from strings to Id");
        catchAll = &field;
        return;
    }
    if (field.isRequired || paths.size() > 1) {
        field.rankIndex = static_cast<std::uint32_t>(ranked.size());
        ranked.push_back(&field);
    }
    for (std::size_t i = 0; i < paths.size(); ++i)
        addKey(field, paths[i], static_cast<std::uint8_t>(primaryRank - i));
}

std::vector<std::vector<std::string>> MappingPlan::getKeyPaths(std::string_view fieldName,
                                                               std::span<const Attribute> attributes) const {
    const std::vector<const Attribute*> overrides = listKeyForAttributes();
    const auto found = std::ranges::find(overrides, fieldName, &Attribute::value);
    const Attribute* key = found != overrides.end() ? *found : findAttribute(attributes, "key");
    if (!key)
        return {{applyKeyStyle(fieldName, keys)}};
    std::vector<std::vector<std::string>> paths;
    for (const auto* path = static_cast<const std::string_view*>(key->details); path->data() != nullptr;
         ++path) {
        try {
            paths.push_back(path->empty() ? std::vector<std::string>(1) : splitKeyPath(*path));
        } catch (const Error& error) {
            throwUnmappable("the key path of " + std::string(fieldName) +
                            " is malformed: " + error.message());
        }
    }
    return paths;
}

void MappingPlan::checkKeyForAttributes() const {
    for (const Attribute* attribute : listKeyForAttributes())
        if (record_ ? !std::ranges::contains(record_->fields, attribute->value, &RecordField::name)
                    : !std::ranges::contains(cls.ivars(), attribute->value, &Member::name))
            throwUnmappable("KeyFor names " + std::string(attribute->value) +
                            ", which is not one of its stored properties");
}

void MappingPlan::addKey(const MappedField& field, const std::vector<std::string>& path, std::uint8_t rank) {
    KeyGroup* group = &root;
    for (std::size_t i = 0; i < path.size(); ++i) {
        KeyEntry& entry = findOrAddEntry(*group, path[i]);
        const bool isLast = i + 1 == path.size();
        const MappedField* other = isLast ? findOtherField(entry, field) : entry.field;
        if ((other && other != &field) || (entry.isDiscriminator && !isLast))
            throwUnmappable(std::string(field.name) + " and " +
                            std::string(other ? other->name : "the discriminator") + " both use the key \"" +
                            path[i] + '"');
        (isLast ? entry.writesField : entry.writesGroup) |= rank == primaryRank;
        if (isLast) {
            entry.field = &field;
            entry.rank = std::max(entry.rank, rank);
        } else {
            if (!entry.group)
                entry.group = std::make_unique<KeyGroup>();
            group = entry.group.get();
        }
    }
}

void MappingPlan::throwUnmappable(const std::string& message) const {
    throw UnmappableClassError(name + " cannot be mapped: " + message);
}

const MappingPlan& MappingPlan::of(const Type& record, Styles styles) {
    return getCachedPlan<MappingPlan>(record,
                                      {.keys = styles.keys, .discriminatorId = styles.discriminatorId});
}

// Default values are observable only in an instance, so the first call creates one.
bool MappingPlan::writesNil(const MappedField& field) const {
    if (field.isRequired)
        return true;
    const std::vector<bool>* cached = nilDefaults_.load(std::memory_order_acquire);
    if (!cached) {
        const AnyValue record = record_ ? AnyValue(*record_) : AnyValue();
        const Id object = cls && cls.canInstantiate() ? cls.instantiate() : Id();
        const void* base = record_ ? record.get() : toInstance(object.word());
        auto found = std::make_unique<std::vector<bool>>();
        for (const MappedField& each : fields)
            found->push_back(!base || isNilValue(*each.type, static_cast<const char*>(base) + each.offset));
        if (nilDefaults_.compare_exchange_strong(cached, found.get(), std::memory_order_acq_rel))
            cached = found.release();
    }
    return !(*cached)[field.index];
}

Class MappingPlan::findSubclass(std::string_view value) const {
    if (const Subclasses* cached = subclasses_.load(std::memory_order_acquire))
        if (const auto found = cached->find(value); found != cached->end())
            return found->second;

    // A cache miss rescans all classes, because a plugin may have added one.
    Subclasses latest;
    for (const Class candidate : Class::all())
        if (candidate.isSubclassOf(cls) &&
            !latest.emplace(getDiscriminatorValue(candidate), candidate).second)
            throwUnmappable("two classes have the discriminator value \"" +
                            std::string(getDiscriminatorValue(candidate)) + '"');
    const MutexLock guard(subclassListsLock_);
    if (subclassLists_.empty() || *subclassLists_.back() != latest)
        subclasses_.store(subclassLists_.emplace_back(std::make_unique<Subclasses>(latest)).get(),
                          std::memory_order_release);
    const auto found = latest.find(value);
    return found != latest.end() ? found->second : Class();
}

Class MappingPlan::getSubclass(std::string_view value) const {
    if (const Class found = findSubclass(value))
        return found;
    std::string choices;
    for (const auto& entry : *subclasses_.load(std::memory_order_acquire))
        choices.append(choices.empty() ? "" : ", ").append(entry.first);
    throw Error(ErrorCode::unknownClass, "unknown discriminator value " + quoteExcerpt(value) + " for " +
                                             name + "; expected one of " + choices);
}

bool acceptsNull(const Type& handle, NullPolicy nullPolicy) {
    const Class declared = handle.object->declaredClass();
    if (!declared)
        return nullPolicy != NullPolicy::rejected;
    return declared == Null::classObject() ||
           (handle.object->canBeNil &&
            (nullPolicy == NullPolicy::nil || nullPolicy == NullPolicy::preserved));
}

bool isNilValue(const Type& type, const void* value) {
    switch (type.kind) {
    case TypeKind::optional: return type.container->size(value) == 0;
    case TypeKind::object: return static_cast<const Handle*>(value)->word() == 0;
    case TypeKind::weak: return static_cast<const WeakHandle*>(value)->isExpired();
    default: return false;
    }
}

bool isWrittenAsText(const Type& type) {
    for (const Type* key = &type;;) {
        if (key->kind == TypeKind::represented) {
            key = key->element;
        } else if (key->kind != TypeKind::object) {
            return !key->container && key->kind != TypeKind::record && key->kind != TypeKind::weak;
        } else if (const Class cls = key->object->declaredClass()) {
            const ValueForm& form = MappingPlan::of(cls, KeyStyle::asDeclared).form;
            if (!form.representation)
                return form.category >= ValueCategory::string && form.category <= ValueCategory::data;
            key = form.representation;
        } else {
            return false;
        }
    }
}

std::string applyKeyStyle(std::string_view name, KeyStyle style) {
    std::string key;
    for (std::size_t i = 0; i < name.size(); ++i) {
        const bool followsWord = i > 0 && name[i - 1] != '_';
        const bool precedesLowercase = i + 1 < name.size() && isASCIILower(name[i + 1]);
        if (style == KeyStyle::snakeCase && isASCIIUpper(name[i])) {
            if (followsWord && (!isASCIIUpper(name[i - 1]) || precedesLowercase))
                key += '_';
            key += toLowerASCII(name[i]);
        } else if (style == KeyStyle::camelCase && name[i] == '_' && followsWord && precedesLowercase) {
            key += toUpperASCII(name[++i]);
        } else {
            key += name[i];
        }
    }
    return key;
}

} // namespace carob::detail
