#pragma once

#include "Streaming/Tokens.h"
#include "ValueForms.h"

#include <carob/Archiving/Mapping.h>
#include <carob/Foundation/detail/Hashing.h>
#include <carob/Runtime/detail/AnyValue.h>
#include <carob/Runtime/detail/Mutex.h>
#include <carob/Runtime/detail/PerClass.h>
#include <carob/Runtime/detail/ShortStringKey.h>

#include <atomic>
#include <map>
#include <memory>

namespace carob::detail {

/// Identifies the key of a Discriminator, so that Styles fits a register. 0 means none.
using DiscriminatorId = std::uint16_t;

[[nodiscard]] DiscriminatorId internDiscriminatorKey(std::string_view key);
[[nodiscard]] std::string_view getDiscriminatorKey(DiscriminatorId id);

/// The key style, date encoding and discriminator that apply to one value.
struct Styles {
    KeyStyle keys = KeyStyle::asDeclared;
    DateEncoding dates = DateEncoding::iso8601;
    DiscriminatorId discriminatorId =
        0; ///< For the variants and structs in a property, but not their fields.
};

/// How null maps to an object handle, which depends on where the handle is stored.
enum class NullPolicy : std::uint8_t {
    nil,
    element,   ///< An error, except that an Id receives Null.
    preserved, ///< Nil, except that an Id receives Null.
    rejected,
};

/// Whether null can be read into `handle`, and may therefore be written for it.
[[nodiscard]] bool acceptsNull(const Type& handle, NullPolicy nullPolicy);

/// Thrown for a class with contradictory attributes. The input is not the cause, so lenient reading also
/// throws it.
class UnmappableClassError : public Error {
public:
    explicit UnmappableClassError(std::string message)
        : Error(ErrorCode::invalidArgument, std::move(message)) {}
};

/// One ivar of a model, or one field of a struct.
struct MappedField {
    std::string_view name;
    const Type* type = nullptr;
    const Member* member = nullptr; ///< Null for a struct's field.
    std::ptrdiff_t offset = 0;
    const ValueConverter* converter = nullptr;
    std::optional<DateEncoding> dates = {};
    DiscriminatorId discriminatorId = 0;
    std::vector<std::string> path = {}; ///< The key path that is written.
    std::size_t index = 0;
    std::optional<std::uint32_t> rankIndex = {}; ///< The field's index in MappingPlan::ranked.
    bool isRequired = false;
    bool isFastPath = false; ///< The field is not atomic, and has no converter and no alternative key.

    [[nodiscard]] NullPolicy getNullPolicy() const noexcept {
        return isRequired ? NullPolicy::rejected : NullPolicy::nil;
    }
    [[nodiscard]] Styles applyStyles(Styles outer) const noexcept {
        return {outer.keys, dates.value_or(outer.dates), discriminatorId};
    }

    /// Returns the field's value in the model or struct `base`. An Atomic one is copied into `temporary`.
    [[nodiscard]] const void* readValue(const void* base, AnyValue& temporary) const;

    /// Returns the field's value in the model or struct `base`, boxed.
    [[nodiscard]] Id boxValue(const void* base) const;
};

struct KeyGroup;
struct MemberWritePlan;

/// One key of a KeyGroup. It maps to a field, to a nested group, or to both if they are alternatives for one
/// field.
struct KeyEntry {
    explicit KeyEntry(const std::string& text);

    static constexpr std::size_t substituteCount = 2;

    /// Returns an entry whose key an input had where this one was predicted, or null. The first few are
    /// recorded, so that input with another key order is predicted too. They are never replaced, so threads
    /// do not contend. The order is relaxed, because every entry is complete before its plan is published.
    [[nodiscard]] const KeyEntry* getSubstitute(std::size_t index) const noexcept {
        return std::atomic_ref(substitutes[index]).load(std::memory_order_relaxed);
    }
    void addSubstitute(const KeyEntry& entry) const noexcept {
        for (std::size_t i = 0; i < substituteCount && getSubstitute(i) != &entry; ++i)
            if (!getSubstitute(i))
                return std::atomic_ref(substitutes[i]).store(&entry, std::memory_order_relaxed);
    }

    ExpectedKey expected;
    mutable const KeyEntry* substitutes[substituteCount]{};
    const KeyEntry* nextEntry = nullptr;    ///< The next entry of the group, wrapping to the first.
    const Type* fastPathType = nullptr;     ///< The field's type if the fast path applies; otherwise null.
    std::ptrdiff_t offset = 0;              ///< A copy of MappedField::offset.
    std::optional<std::uint32_t> rankIndex; ///< A copy of MappedField::rankIndex.
    std::string key;
    ShortStringKey shortKey;
    const MappedField* field = nullptr;
    std::unique_ptr<KeyGroup> group;
    std::uint8_t rank = 0; ///< The priority among the field's key paths; `primaryRank` is the highest.
    bool isDiscriminator = false;
    bool writesField = false;
    bool writesGroup = false;
};

inline constexpr std::uint8_t primaryRank = 255;

/// Returns the array index that `key` denotes: decimal digits with no leading zero.
[[nodiscard]] std::optional<std::size_t> parseIndexKey(std::string_view key) noexcept;

/// The keys of one dictionary, or the indexes of one array, in the order in which they are written.
struct KeyGroup {
    /// The largest number of nulls that a new model writes to fill the unused indexes of an array.
    static constexpr std::size_t maxPaddingCount = 8;

    std::vector<KeyEntry> entries;
    std::vector<const KeyEntry*> slots; ///< A sparse open-addressing hash table of `entries`.
    std::string keyPath;                ///< The path from the model to this group; empty for the root.
    std::size_t indexCount = 0;         ///< One more than the largest index key; 0 if no key is an index.
    bool containsIndexKey = false;      ///< This group or a nested one has an index key.
    bool canBeArray = false;            ///< It has an index key, and every key that it writes is an index.
    bool isArrayByDefault = false; ///< It is written as an array unless the model was read from a dictionary.

    /// One for each of `entries`, and a terminator.
    std::shared_ptr<const MemberWritePlan[]> writePlans;

    /// Links and indexes the entries of this group and of nested groups, after all have been added.
    void finish();

    [[nodiscard, gnu::always_inline]] const KeyEntry* find(std::string_view key) const noexcept {
        const ShortStringKey shortKey(key);
        for (std::size_t slot = hashKey(key, shortKey);; ++slot) {
            const KeyEntry* entry = slots[slot & (slots.size() - 1)];
            if (!entry || (entry->shortKey == shortKey && entry->key.size() == key.size() &&
                           (key.size() <= ShortStringKey::coveredSize || entry->key == key)))
                return entry;
        }
    }

    /// The table contains only declared keys, so the hash needs no random seed.
    static std::size_t hashKey(std::string_view key, const ShortStringKey& shortKey) noexcept {
        if (key.size() > ShortStringKey::coveredSize)
            return std::hash<std::string_view>()(key);
        return multiplyAndFold(shortKey.head ^ 0x9E37'79B9'7F4A'7C15,
                               (shortKey.tail + key.size()) ^ 0xD6E8'FEB8'6659'FD93);
    }
};

/// Sets `writePlans` in `group` and in nested groups, for a plan with the key style `keys`.
void attachWritePlans(KeyGroup& group, KeyStyle keys);

/// The mapping metadata of a class or a struct. A plan is never freed, and is safe to use from any thread.
class MappingPlan {
public:
    /// Errors: UnmappableClassError.
    MappingPlan(Class mapped, KeyStyle style);
    MappingPlan(const Type& record, Styles styles);
    MappingPlan(const MappingPlan&) = delete;
    MappingPlan& operator=(const MappingPlan&) = delete;
    ~MappingPlan() { delete nilDefaults_.load(); }

    /// Returns the cached plan. `style` applies if the class has no key style attribute.
    static inline const MappingPlan& of(Class cls, KeyStyle style);
    static const MappingPlan& of(const Type& record, Styles styles);

    /// Whether nil in `field` must be written as null, because an absent key would not be read as nil.
    [[nodiscard]] bool writesNil(const MappedField& field) const;

    /// Returns this class or the subclass that has the discriminator `value`, or nil.
    [[nodiscard]] Class findSubclass(std::string_view value) const;

    /// Returns this class or the subclass that has the discriminator `value`. Errors: unknownClass.
    [[nodiscard]] Class getSubclass(std::string_view value) const;

    Class cls;
    ValueForm form = {ValueCategory::model};
    std::string name;
    KeyStyle keys;
    std::vector<MappedField> fields;
    KeyGroup root;
    const MappedField* catchAll = nullptr;
    std::optional<std::string_view> discriminator;
    std::string_view discriminatorValue;
    bool isStateless =
        false; ///< It has keys, no ranked field and no catch-all, so reading a leaf needs no frame.
    bool declaresDiscriminator = false;
    bool canUnquoteDiscriminator = false; ///< `discriminatorValue` is the text of a number or a boolean.
    bool isDiscriminatorUnquoted = false; ///< By default, it is written as that number or boolean.

    /// The fields that are required or have alternative keys. The reader tracks the best key found for each.
    std::vector<const MappedField*> ranked;

private:
    [[nodiscard]] const Attribute* findTypeAttribute(std::string_view attributeName) const;
    [[nodiscard]] std::vector<const Attribute*> listKeyForAttributes() const;
    void applyKeyStyleAttribute();
    void addField(MappedField field, std::span<const Attribute> attributes);
    void addKey(const MappedField& field, const std::vector<std::string>& path, std::uint8_t rank);
    [[nodiscard]] std::vector<std::vector<std::string>>
    getKeyPaths(std::string_view fieldName, std::span<const Attribute> attributes) const;
    void checkKeyForAttributes() const;
    void chooseDiscriminatorForm(const Attribute* valueAttribute);
    [[noreturn]] void throwUnmappable(const std::string& message) const;

    const Type* record_ = nullptr;
    mutable std::atomic<const std::vector<bool>*> nilDefaults_{nullptr};

    // A published table is immutable and never freed, so readers load the latest one without a lock.
    using Subclasses = std::map<std::string_view, Class>;
    mutable std::atomic<const Subclasses*> subclasses_{nullptr};
    mutable Mutex subclassListsLock_;
    mutable std::vector<std::unique_ptr<const Subclasses>>
        subclassLists_ CAROB_GUARDED_BY(subclassListsLock_);
};

template <KeyStyle Style> struct StyledPlan : MappingPlan {
    explicit StyledPlan(Class mapped) : MappingPlan(mapped, Style) {}
};

template <KeyStyle Style> inline constinit PerClass<StyledPlan<Style>> styledPlans;

[[gnu::always_inline]] inline const MappingPlan& MappingPlan::of(Class cls, KeyStyle style) {
    if (style == KeyStyle::asDeclared) [[likely]]
        return styledPlans<KeyStyle::asDeclared>[cls];
    if (style == KeyStyle::snakeCase)
        return styledPlans<KeyStyle::snakeCase>[cls];
    return styledPlans<KeyStyle::camelCase>[cls];
}

/// Whether `value` is an empty optional, a nil reference or an expired weak reference.
[[nodiscard]] bool isNilValue(const Type& type, const void* value);

/// Whether `type` can be a dictionary key. A map with another key type is an array of alternating keys and
/// values.
[[nodiscard]] bool isWrittenAsText(const Type& type);

/// Whether `type` is represented by a container or a record, and so counts towards the nesting of structs.
[[nodiscard]] inline bool isComposedRepresentation(const Type& type) noexcept {
    return type.kind == TypeKind::represented &&
           (type.element->container || type.element->kind == TypeKind::record);
}

/// The number of frames whose keys an error about the nesting of structs shows.
inline constexpr std::size_t maxDepthErrorPathLength = 16;

} // namespace carob::detail
