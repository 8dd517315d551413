#pragma once

/// \file
/// The name of a message.

#include <carob/Runtime/Export.h>

#include <atomic>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace carob {

namespace detail {

struct DynamicSite;

/// The interned record of a selector. Never freed.
struct SelectorData {
    std::string_view name;
    std::size_t hash;
    mutable std::atomic<const DynamicSite*> sites{nullptr};
};

} // namespace detail

/// The name of a message, such as `greet:`. One word, compared by address. Thread-safe.
///
/// A name is kept for the life of the process, so look up names from untrusted input with find().
class CAROB_EXPORT Selector {
public:
    /// Creates the selector with the empty name.
    Selector() : Selector(std::string_view()) {}
    Selector(std::string_view name);
    Selector(const char* name) : Selector(std::string_view(name)) {}
    Selector(const std::string& name) : Selector(std::string_view(name)) {}

    /// Creates the selector that a String names.
    template <class Text>
        requires requires(const Text& text) { text.utf8(); }
    Selector(const Text& name) : Selector(name.utf8()) {}

    explicit Selector(const detail::SelectorData& data) noexcept : data_(&data) {}

    /// Returns the selector with the given `name`, if it is interned. The methods of every class in use are.
    [[nodiscard]] static std::optional<Selector> find(std::string_view name) noexcept;

    /// Returns the setter's selector for `key`: `setAge:` for `age`.
    [[nodiscard]] static Selector setterFor(std::string_view key);

    [[nodiscard]] std::string_view name() const noexcept { return data_->name; }
    [[nodiscard]] const detail::SelectorData& data() const noexcept { return *data_; }

    /// Returns the number of colons in the name.
    [[nodiscard]] std::size_t argumentCount() const noexcept;

    friend bool operator==(Selector, Selector) noexcept = default;

private:
    const detail::SelectorData* data_;
};

} // namespace carob

template <> struct std::hash<carob::Selector> {
    std::size_t operator()(carob::Selector selector) const noexcept { return selector.data().hash; }
};
