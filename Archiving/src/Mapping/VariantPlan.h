#pragma once

#include "MappingPlan.h"

#include <carob/Runtime/detail/TypeTraversal.h>

namespace carob::detail {

/// How a variant maps to JSON and dictionaries with given Styles. It is never freed.
class VariantPlan {
public:
    enum class Form : std::uint8_t {
        bare,          ///< The value itself, because the alternatives differ in JSON type.
        named,         ///< `{"Name": value}`.
        discriminated, ///< As `bare`, except that a key in a dictionary selects among the structs and models.
    };

    struct Alternative {
        const RecordField* field;
        std::string_view name;
        unsigned jsonTypes; ///< A set of bits. It omits null for an optional or a reference.
        Class modelClass;   ///< Nil unless the alternative refers to a model.
        bool isStruct;      ///< It is a struct, or an optional or a representation of one.
        bool mayMapAsText;  ///< It is a number that a dictionary holds as a string if no Number equals it.
    };

    /// Errors: UnmappableClassError if a Discriminator cannot select among the alternatives.
    VariantPlan(const Type& variant, Styles styles);

    /// Returns the cached plan.
    static const VariantPlan& of(const Type& variant, Styles styles);

    /// Returns the only alternative whose JSON type is that of `token`. Errors: typeMismatch, nilValue.
    [[nodiscard]] const Alternative& selectByType(const Token& token) const;

    /// Returns the alternative that has the name or the discriminator value `name`. Errors: unknownClass.
    [[nodiscard]] const Alternative& selectByName(std::string_view name) const;

    /// Checks that reading selects `active` if its value is written without a name. Errors: unsupported.
    void checkUnnamedValue(const ActiveAlternative& active, bool isJSON) const;

    /// Returns the styles for the value of `alternative`.
    [[nodiscard]] Styles getStyles(const Alternative& alternative) const noexcept {
        return {styles_.keys, styles_.dates,
                alternative.isStruct ? discriminatorId_ : styles_.discriminatorId};
    }

    Form form = Form::bare;
    std::string_view discriminator;
    std::vector<Alternative> alternatives;

private:
    void chooseForm();
    [[nodiscard]] std::optional<std::string_view>
    findDeclaredDiscriminator(const Alternative& alternative) const;
    [[nodiscard]] const Alternative* findByType(unsigned jsonType) const;
    [[nodiscard]] bool isSelectedByName(const Alternative& alternative) const noexcept;
    [[nodiscard]] std::string listNames(bool omitsBareAlternatives) const;

    const Type& type_;
    Styles styles_;
    DiscriminatorId discriminatorId_ = 0;
};

/// Whether `value` is written as null, which an enclosing optional would read as empty.
[[nodiscard]] bool isWrittenAsNull(const Type& type, const void* value, Styles styles);

} // namespace carob::detail
