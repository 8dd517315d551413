#pragma once

#include <carob/Runtime/FunctionRef.h>
#include <carob/Runtime/Id.h>

#include <string>
#include <vector>

namespace carob::detail {

/// A value from the command line.
class DefaultsArgument {
public:
    explicit DefaultsArgument(const std::string& text);

    [[nodiscard]] const Id& getText() const noexcept { return text_; }

    /// The value that overrides `overriddenValue`, which is nil if the key has no other value.
    [[nodiscard]] Id selectValue(const Id& overriddenValue) const;

private:
    Id text_;
    Id parsedValue_;
};

/// The command line, split into overrides and other arguments.
struct ParsedArguments {
    std::vector<std::pair<std::string, DefaultsArgument>> overrides;
    std::vector<std::string> otherArguments;
};

/// `isBooleanKey` identifies the keys whose options take only a boolean as a separate argument.
[[nodiscard]] ParsedArguments parseDefaultsArguments(const std::vector<std::string>& arguments,
                                                     FunctionRef<bool(std::string_view key)> isBooleanKey);

} // namespace carob::detail
