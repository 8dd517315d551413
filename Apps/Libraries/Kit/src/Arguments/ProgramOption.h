#pragma once

#include <carob/Runtime/Attribute.h>
#include <carob/Runtime/Error.h>
#include <carob/Runtime/Type.h>

#include <functional>
#include <vector>

namespace carob::detail {

/// One member of a model as an option, with the value that the sources read so far have given it.
struct ProgramOption {
    std::string name; ///< In kebab case, without leading hyphens.
    std::span<const Attribute> attributes;
    const Type* type = nullptr; ///< The type that users write, which a Converter determines if there is one.
    Id defaultValue;            ///< Of `type`.

    /// Validates and sets a value of `type`, from which it may move.
    std::function<void(void* value)> assign;

    Id value = {};             ///< Not yet converted. Nil if no source has given one.
    ErrorLocation source = {}; ///< Where `value` is from.

    [[nodiscard]] bool hasAttribute(const Attribute& attribute) const noexcept {
        return findAttribute(attributes, attribute.name) != nullptr;
    }

    /// Returns the text of the attribute with the given name, or an empty string.
    [[nodiscard]] std::string getAttributeText(std::string_view attributeName) const;

    /// Returns `--name`, or `NAME` for a positional argument.
    [[nodiscard]] std::string getDisplayName() const;

    /// Returns `NAME`, with underscores for hyphens.
    [[nodiscard]] std::string getUppercaseName() const;
};

/// Returns an option for each settable member of `model`, which is a `Ref` or a struct of the given `type`.
[[nodiscard]] std::vector<ProgramOption> listProgramOptions(const Type& type, void* model);

} // namespace carob::detail
