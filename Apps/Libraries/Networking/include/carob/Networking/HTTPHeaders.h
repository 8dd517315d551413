#pragma once

/// \file
/// The header fields of a request or a response.

#include <carob/Runtime/Export.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace carob {

/// One header field.
struct HTTPHeader {
    std::string name;  ///< Without the colon.
    std::string value; ///< Without surrounding white space.
};

/// Header fields in order. A name may repeat, and names compare without regard to ASCII case. Sending a
/// request validates its fields.
class CAROB_EXPORT HTTPHeaders {
public:
    HTTPHeaders() noexcept = default;

    /// Creates the list from fields such as `{{"Accept", "text/plain"}}`.
    HTTPHeaders(std::initializer_list<HTTPHeader> fields) : fields_(fields) {}

    /// Adopts `fields`.
    explicit HTTPHeaders(std::vector<HTTPHeader>&& fields) noexcept : fields_(std::move(fields)) {}

    /// Appends a field, and keeps any others of that name.
    void add(std::string_view name, std::string_view value);

    /// Replaces all fields of that name with one.
    void set(std::string_view name, std::string_view value);

    /// Removes all fields of that name.
    void remove(std::string_view name);

    /// Returns the value of the first field of that name, if any.
    [[nodiscard]] std::optional<std::string> find(std::string_view name) const;

    /// Returns the values of all fields of that name.
    [[nodiscard]] std::vector<std::string> findAll(std::string_view name) const;

    /// Whether a field has that name.
    [[nodiscard]] bool contains(std::string_view name) const noexcept;

    /// The number of fields.
    [[nodiscard]] std::size_t size() const noexcept { return fields_.size(); }

    /// Whether there is no field.
    [[nodiscard]] bool empty() const noexcept { return fields_.empty(); }

    /// An iterator to the first field.
    [[nodiscard]] auto begin() const noexcept { return fields_.begin(); }

    /// An iterator past the last field.
    [[nodiscard]] auto end() const noexcept { return fields_.end(); }

private:
    std::vector<HTTPHeader> fields_;
};

} // namespace carob
