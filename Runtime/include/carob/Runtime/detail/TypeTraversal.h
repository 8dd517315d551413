#pragma once

/// \file
/// Helpers for code that traverses values through their descriptors.

#include <carob/Runtime/detail/AnyValue.h>

#include <vector>

namespace carob::detail {

/// Returns the addresses of the elements of an optional or a sequence, whose size must not change meanwhile.
/// Each access takes constant time, or, for a `std::list`, time proportional to the distance from the
/// previous index or from the nearer end.
class ElementCursor {
public:
    ElementCursor(const Type& type, const void* container)
        : seek_(type.container->seek), elementSize_(type.element->size),
          base_(seek_ ? const_cast<void*>(container) : type.container->elements(container)) {}

    [[nodiscard]] void* operator[](std::size_t index) {
        if (seek_) [[unlikely]]
            return seek_(base_, position_, index);
        return static_cast<std::byte*>(base_) + index * elementSize_;
    }

private:
    decltype(ContainerOperations::seek) seek_;
    std::size_t elementSize_;
    void* base_; ///< The container if `seek_` is set, and otherwise its first element.
    SequencePosition position_;
};

/// Returns the address of one element of an optional or a sequence. A loop uses an ElementCursor instead.
[[nodiscard]] inline void* getElementAddress(const Type& type, const void* container, std::size_t index) {
    return ElementCursor(type, container)[index];
}

/// Replaces `removedCount` elements at `index` of a resizable `sequence` with the elements of `added`, which
/// has the same type. It moves from those elements. The caller has checked the range.
CAROB_EXPORT void spliceSequence(const Type& type, void* sequence, std::size_t index,
                                 std::size_t removedCount, void* added);

/// Inserts keys into a set or a map in any order, in O(n log n) time. The entries of a flat container are
/// inserted only by finish(), because each insertion out of order would move the following ones.
class CAROB_EXPORT KeyedBuilder {
public:
    KeyedBuilder(const Type& type, void* container) noexcept : type_(type), container_(container) {}

    /// Moves from `key`. For a map, returns the key's value, which is valid until the next call.
    void* insert(void* key) {
        return type_.container->isLess ? deferInsertion(key) : type_.container->insert(container_, key);
    }

    void finish();

private:
    struct Entry {
        AnyValue key;
        AnyValue value;
    };

    void* deferInsertion(void* key);

    const Type& type_;
    void* container_;
    std::vector<Entry> deferred_;
};

/// The alternative that a variant holds.
struct ActiveAlternative {
    std::size_t index; ///< In the variant's `fields`.
    std::string_view name;
    const Type& type;
    void* value;
};

/// Errors: invalidState if the variant is valueless.
CAROB_EXPORT [[nodiscard]] ActiveAlternative getActiveAlternative(const Type& variant, const void* value);

/// Returns the type of `alternative`, which is a field of a variant.
[[nodiscard]] inline const Type& getAlternativeType(const RecordField& alternative) noexcept {
    return *alternative.type->element;
}

/// Makes `variant` hold a default value of `alternative`, and returns that value.
inline void* emplaceAlternative(const RecordField& alternative, void* variant) {
    return alternative.type->container->append(variant);
}

/// Returns the names of the alternatives of `variant`, separated by commas.
CAROB_EXPORT [[nodiscard]] std::string listAlternativeNames(const Type& variant);

/// Whether `type` is a pair or a tuple, whose stored form is an array.
[[nodiscard]] constexpr bool isPositional(const Type& type) noexcept {
    return type.form == TypeForm::pair || type.form == TypeForm::tuple;
}

/// Returns the contents of a value whose type has the form TypeForm::bytes.
[[nodiscard]] inline std::string_view viewBytes(const void* value) noexcept {
    const auto& bytes = getValueAt<const std::vector<std::byte>>(value);
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline void assignBytes(void* value, std::string_view bytes) {
    const auto* first = reinterpret_cast<const std::byte*>(bytes.data());
    getValueAt<std::vector<std::byte>>(value).assign(first, first + bytes.size());
}

/// The maximum nesting of structs in a value that is copied, searched or mapped.
inline constexpr std::size_t maxStructDepth = 512;

/// Throws limitExceeded for structs that nest deeper than `limit`.
CAROB_EXPORT [[noreturn]] void throwStructDepthExceeded(std::size_t limit);

/// Counts one level of a recursive traversal on this thread, if `type` is a struct or a represented type.
/// Errors: limitExceeded past `maxStructDepth`.
class CAROB_EXPORT StructDepthGuard {
public:
    explicit StructDepthGuard(const Type& type)
        : isCounted_(type.form == TypeForm::standard &&
                     (type.kind == TypeKind::record || type.kind == TypeKind::represented)) {
        if (isCounted_)
            enterStruct();
    }
    StructDepthGuard(const StructDepthGuard&) = delete;
    StructDepthGuard& operator=(const StructDepthGuard&) = delete;
    ~StructDepthGuard() {
        if (isCounted_)
            leaveStruct();
    }

private:
    static void enterStruct();
    static void leaveStruct() noexcept;

    bool isCounted_;
};

} // namespace carob::detail
