#include "FieldSyntax.h"

#include <algorithm>

namespace carob {
namespace {

auto matchFieldName(std::string_view name) noexcept {
    return [name](const HTTPHeader& field) { return detail::isSameFieldName(field.name, name); };
}

} // namespace

void HTTPHeaders::add(std::string_view name, std::string_view value) {
    fields_.emplace_back(std::string(name), std::string(value));
}

void HTTPHeaders::set(std::string_view name, std::string_view value) {
    HTTPHeader field{std::string(name), std::string(value)}; // The arguments may point into a field.
    remove(name);
    fields_.push_back(std::move(field));
}

void HTTPHeaders::remove(std::string_view name) {
    const std::string copy(name); // `name` may point into a field.
    std::erase_if(fields_, matchFieldName(copy));
}

std::optional<std::string> HTTPHeaders::find(std::string_view name) const {
    const auto field = std::ranges::find_if(fields_, matchFieldName(name));
    return field == fields_.end() ? std::nullopt : std::optional(field->value);
}

std::vector<std::string> HTTPHeaders::findAll(std::string_view name) const {
    std::vector<std::string> values;
    for (const HTTPHeader& field : fields_)
        if (detail::isSameFieldName(field.name, name))
            values.push_back(field.value);
    return values;
}

bool HTTPHeaders::contains(std::string_view name) const noexcept {
    return std::ranges::any_of(fields_, matchFieldName(name));
}

} // namespace carob
