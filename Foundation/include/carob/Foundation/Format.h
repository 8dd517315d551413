#pragma once

/// \file
/// `std::format` and `std::print` support for every object and value.
///
/// A Number or a Decimal, also inside an Id, takes the options of a built-in number:
/// `std::format("{:8.2f}", price)`. Integers and decimals are not rounded to a double. Every other object
/// takes the options of a string, which apply to its description: `std::format("{:>8}", name)`.

#include <carob/Foundation/Decimal.h>
#include <carob/Foundation/Equality.h>
#include <carob/Foundation/String.h>
#include <carob/Foundation/detail/ValueFormatters.h>

#include <format>

/// \cond
namespace carob::detail {

/// Formats `object` according to `spec`, which has no nested replacement fields. A number is right-aligned
/// by default if `hasNumericType` is true or `spec` has a numeric option. Throws `std::format_error`.
CAROB_EXPORT [[nodiscard]] std::string formatObject(const Id& object, std::string_view spec,
                                                    bool hasNumericType);

template <class H>
concept MayHoldNumber = std::same_as<H, Id> || std::same_as<H, Number> || std::same_as<H, Decimal>;

/// The formatter of a handle whose valid options depend on its value, and so are checked at run time.
template <class H> class DynamicFormatter {
public:
    constexpr auto parse(std::format_parse_context& context) {
        auto cursor = context.begin();
        for (std::size_t fieldCount = 0; cursor != context.end() && *cursor != '}'; ++cursor) {
            if (*cursor != '{')
                continue;
            const auto fieldStart = ++cursor;
            std::size_t index = 0;
            for (; cursor != context.end() && *cursor >= '0' && *cursor <= '9'; ++cursor)
                index = index * 10 + static_cast<std::size_t>(*cursor - '0');
            if (cursor == context.end() || *cursor != '}' || fieldCount == std::size(argumentIndexes_))
                throw std::format_error("expected a nested replacement field for the width or the precision");
            if (cursor == fieldStart)
                index = context.next_arg_id();
            else
                context.check_arg_id(index);
            argumentIndexes_[fieldCount++] = index;
        }
        spec_ = std::string_view(context.begin(), cursor);
        return cursor;
    }

    /// Quotes the description of an Id that is an element of a formatted range.
    constexpr void set_debug_format() noexcept // NOLINT(readability-identifier-naming): a standard name.
        requires std::same_as<H, Id>
    {
        isQuoted_ = true;
    }

    template <class Context> auto format(const H& object, Context& context) const {
        const std::string spec = spec_.empty() && isQuoted_ ? "?" : expandSpec(context);
        return std::formatter<std::string_view>().format(
            spec.empty() ? describe(object) : formatObject(object, spec, !std::same_as<H, Id>), context);
    }

private:
    /// Returns the specification with each nested replacement field replaced by its argument.
    template <class Context> std::string expandSpec(Context& context) const {
        const auto toText = []<class T>(T count) -> std::string {
            if constexpr (std::is_integral_v<T> && sizeof(T) >= sizeof(int) && sizeof(T) <= 8)
                if (std::cmp_greater_equal(count, 0))
                    return std::to_string(count);
            throw std::format_error("expected a non-negative integer for the width or the precision");
        };
        std::string spec(spec_);
        for (const std::size_t index : argumentIndexes_) {
            const std::size_t start = spec.find('{');
            if (start == spec.npos)
                break;
#if __cpp_lib_format >= 202306L
            const std::string count = context.arg(index).visit(toText);
#else
            const std::string count = std::visit_format_arg(toText, context.arg(index));
#endif
            const bool isPrecision = start > 0 && spec[start - 1] == '.';
            spec.replace(start, spec.find('}') + 1 - start, count == "0" && !isPrecision ? "" : count);
        }
        return spec;
    }

    std::string_view spec_;
    std::size_t argumentIndexes_[2]{};
    bool isQuoted_ = false;
};

} // namespace carob::detail

// Collections and Data print their descriptions, not as ranges.
template <std::derived_from<carob::Handle> H>
    requires std::ranges::input_range<H> && std::same_as<H, std::remove_cvref_t<H>>
inline constexpr std::range_format std::format_kind<H> = std::range_format::disabled;

template <std::derived_from<carob::Handle> H>
struct std::formatter<H, char> : std::formatter<std::string_view> {
    template <class Context> auto format(const H& object, Context& context) const {
        if constexpr (std::is_base_of_v<carob::BasicString, H>)
            return std::formatter<std::string_view>::format(object.utf8(), context);
        else
            return std::formatter<std::string_view>::format(carob::describe(object), context);
    }
};

template <std::derived_from<carob::Handle> H>
    requires carob::detail::MayHoldNumber<H>
struct std::formatter<H, char> : carob::detail::DynamicFormatter<H> {};
/// \endcond
