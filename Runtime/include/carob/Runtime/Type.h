#pragma once

/// \file
/// The run-time description of a C++ type.

#include <carob/Runtime/Attribute.h>
#include <carob/Runtime/FunctionRef.h>
#include <carob/Runtime/Id.h>

#include <string>
#include <typeinfo>

namespace carob {

/// The categories of type. Code that traverses an object's ivars switches on these instead of on C++ types.
enum class TypeKind : std::uint8_t {
    none,            ///< `void`
    boolean,         ///< One byte.
    signedInteger,   ///< Of 1, 2, 4 or 8 bytes.
    unsignedInteger, ///< Of 1, 2, 4 or 8 bytes.
    floatingPoint,   ///< `float` or `double`.
    string,          ///< `std::string`
    enumeration,     ///< Stored as `element`; has `cases` if TypeTraits names them.
    optional,        ///< A `container` of at most one `element`.
    sequence,        ///< An ordered `container` of `element`.
    set,             ///< A `container` of `element`.
    map,             ///< A `container` from `key` to `element`.
    object,          ///< A Handle: Id, a Ref or a Foundation value. Has `object`.
    weak,            ///< A detail::WeakHandle. Has `object`.
    timePoint,       ///< An `element` that counts ticks from 1970. Has `period`.
    duration,        ///< An `element` that counts ticks. Has `period`.
    record,          ///< A struct, a tuple or a variant. Has `fields`.
    represented,     ///< A type that converts to and from `element`. Has `representation`.
    // The remaining kinds are for arguments and results, never for properties.
    selector,
    classObject,
    pointer,
    opaque,
};

/// Refines a TypeKind for the standard types that have their own stored form. A traversal that produces no
/// stored form can ignore it.
enum class TypeForm : std::uint8_t {
    standard,      ///< The kind alone determines the stored form.
    pair,          ///< A record with the fields `first` and `second`.
    tuple,         ///< A record with the fields `0`, `1` and so on.
    variant,       ///< A record with an optional field for each alternative, of which one is engaged.
    monostate,     ///< A record with no fields.
    owningPointer, ///< An optional that is a `std::unique_ptr`.
    bytes,         ///< The sequence `std::vector<std::byte>`.
    path,          ///< A `std::filesystem::path`, represented by a string of its bytes.
    calendarDate,  ///< A `std::chrono::year_month_day`, represented by ISO 8601 text.
};

struct Type;

namespace detail {

/// The element of a `std::list` that was accessed last.
struct SequencePosition {
    std::size_t index = 0;
    void* iterator = nullptr; ///< The bytes of the element's iterator; null before the first access.
};

/// The type-erased operations of a container. An operation that its kind does not support is null.
struct ContainerOperations {
    std::size_t (*size)(const void* container) = nullptr;
    void (*clear)(void* container) = nullptr; ///< Null for `std::array`, whose size is fixed.

    // Optionals and sequences. They have `elements` if they are contiguous, and otherwise `seek`; an
    // ElementCursor handles both.
    void* (*elements)(const void* container) = nullptr;
    void* (*seek)(const void* container, SequencePosition& position, std::size_t index) = nullptr;
    void* (*append)(void* container) = nullptr; ///< Adds a default element and returns it.
    void (*reserve)(void* container, std::size_t count) = nullptr;
    void (*truncate)(void* container, std::size_t count) = nullptr;

    // Sets and maps. For a set, `value` is the element, as `key` is.
    void (*forEach)(const void* container, FunctionRef<void(const void* key, const void* value)>) = nullptr;
    void* (*insert)(void* container,
                    void* movedKey) = nullptr; ///< Returns the value; default-constructed if new.
    void* (*find)(const void* container, const void* key) = nullptr;
    void (*erase)(void* container, const void* key) = nullptr;
    bool (*isLess)(const void* container, const void* a, const void* b) = nullptr; ///< Flat containers only.
    bool isHashed = false; ///< forEach() has no defined order.
};

struct ObjectOperations {
    Class (*declaredClass)();                       ///< Returns nil if any class is accepted.
    void (*assign)(void* handle, const Id& object); ///< Errors: as Id::as().
    bool canBeNil;
};

struct RepresentationOperations {
    void (*encode)(const void* value, void* representation);
    void (*decode)(const void* representation, void* value);
};

struct RecordField {
    std::string_view name;
    const Type* type = nullptr;
    void* (*address)(const void* record) = nullptr;
    std::string_view storedName; ///< The key in archives.
    std::span<const Attribute> attributes = {};
    bool isTransient = false;
};

struct NamedValue {
    std::string_view name;
    std::int64_t value; ///< The bits of the underlying value, widened.
};

/// The length of one tick, in seconds.
struct Period {
    std::intmax_t numerator = 1;
    std::intmax_t denominator = 1;
};

} // namespace detail

/// The run-time description of one C++ type; see typeOf(). Compare with `==`, not by address.
struct CAROB_EXPORT Type {
    TypeKind kind = TypeKind::none;
    TypeForm form = TypeForm::standard;
    bool isTrivial = true;           ///< Copied by its bytes, and needs no destructor.
    bool hasFieldAttributes = false; ///< It is a struct, and one of its fields has an attribute.
    std::size_t size = 0;
    std::size_t alignment = 1;
    const std::type_info* info = nullptr;

    /// \cond
    // Each is null where the type lacks it. The first three take raw storage.
    void (*construct)(void* storage) = nullptr;
    void (*copy)(void* storage, const void* source) = nullptr;
    void (*move)(void* storage, void* source) = nullptr;
    void (*moveAssign)(void* value, void* source) = nullptr;
    void (*destroy)(void* value) = nullptr;

    const detail::ContainerOperations* container = nullptr;
    const detail::ObjectOperations* object = nullptr;
    const detail::RepresentationOperations* representation = nullptr;
    std::span<const detail::RecordField> fields = {};
    std::span<const detail::NamedValue> cases = {};
    detail::Period period = {};
    std::string_view structName = {}; ///< The name that the struct has as an alternative of a variant.
    /// \endcond

    const Type* element = nullptr;
    const Type* key = nullptr;
    std::span<const Attribute> attributes = {}; ///< Those of the type itself; see TypeTraits.

    /// Returns the name in source form, such as `std::vector<Ref<Student>>`.
    [[nodiscard]] std::string name() const;

    /// Returns the Objective-C type encoding, such as `i`, `@` or `{Point=dd}`.
    [[nodiscard]] std::string encoding() const;

    /// Each shared library may have its own descriptor for a type.
    bool operator==(const Type& other) const noexcept {
        return this == &other || (size == other.size && kind == other.kind && *info == *other.info);
    }
};

} // namespace carob
