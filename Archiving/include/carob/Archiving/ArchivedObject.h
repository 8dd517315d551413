#pragma once

/// \file
/// An archived object whose class is not instantiated.

#include <carob/Foundation/Object.h>
#include <carob/Runtime/detail/References.h>

#include <memory>
#include <string>
#include <vector>

namespace carob {

/// A class as an archive describes it.
struct ArchivedClass {
    std::string name;
    std::vector<std::string> chain = {}; ///< `$classes`: the class itself first, and NSObject last.
    std::vector<std::string> hints = {}; ///< `$classhints`: classes that may substitute for it.

    friend bool operator==(const ArchivedClass&, const ArchivedClass&) = default;
};

namespace detail {

struct ArchivedField {
    std::string key;
    Id value;

    /// How the value was stored. Nil or Null: by reference. True: inline. False: as a nil reference in a
    /// container. An Array or a Dictionary: as an inline container, with the storage of each member.
    Id storage;
};

} // namespace detail

/// An object of a class that the program lacks or does not allow. It is opaque data that runs no code of that
/// class, and archiving writes it back unchanged.
///
/// Key-value coding reads and sets its fields, and `$class` reads the archived class's name. Keys appear as
/// stored, without unescaping. It compares by identity. Threads: like a standard container.
class CAROB_EXPORT ArchivedObject final : public Object {
    CAROB_LIBRARY_CLASS(ArchivedObject, Object)
public:
    explicit ArchivedObject(ArchivedClass cls, std::vector<detail::ArchivedField> fields = {});

    [[nodiscard]] const ArchivedClass& archivedClass() const noexcept { return *class_; }

    /// Returns the keys in the order stored.
    [[nodiscard]] std::vector<std::string> keys() const;
    [[nodiscard]] bool contains(std::string_view key) const noexcept;

    /// Returns the value of the field `key`. Errors: undefinedKey.
    [[nodiscard]] Id get(std::string_view key) const;

    /// Sets or adds the field `key`, and notifies its observers. An inline field stays inline if `value` can
    /// be stored inline, and a new number is inline.
    /// Errors: readOnly for `$class`.
    void set(std::string_view key, const Id& value);

    /// Removes the field `key`. Its observers receive nil as the new value. Returns false if it is absent.
    bool remove(std::string_view key);

    /// \cond
    explicit ArchivedObject(std::shared_ptr<const ArchivedClass> cls,
                            std::vector<detail::ArchivedField> fields = {});
    [[nodiscard]] std::vector<detail::ArchivedField>& fields() noexcept { return fields_; }

    CAROB_METHOD(std::string, description, () const);
    CAROB_METHOD(Id, copy, () const);
    CAROB_METHOD_AS(Id, getKeyedValue, "valueForKey:", (const std::string& key) const);
    CAROB_METHOD_AS(void, setKeyedValue, "setValue:forKey:", (const Id& value, const std::string& key));
    CAROB_METHOD(void, visitReferences, (detail::ReferenceVisitor visit) const);
    /// \endcond

private:
    [[nodiscard]] std::size_t findFieldIndex(std::string_view key) const noexcept;
    void changeField(std::string_view key, FunctionRef<void(std::string_view)> change);

    std::shared_ptr<const ArchivedClass> class_; ///< Shared by all objects of the class in one file.
    std::vector<detail::ArchivedField> fields_;
    const std::string* changingKey_ =
        nullptr; ///< While observers run, this key reads as nil if it is absent.
};

} // namespace carob
