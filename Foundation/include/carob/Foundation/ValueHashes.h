#pragma once

/// \file
/// `std::hash` for the values that are structs, and for the other values whose headers do not define it.

#include <carob/Foundation/Calendar.h>
#include <carob/Foundation/String.h>
#include <carob/Foundation/URLComponents.h>
#include <carob/Foundation/Value.h>
#include <carob/Foundation/detail/Hashing.h>
#include <carob/Runtime/Protocol.h>

/// \cond
namespace carob::detail {

/// Combines the `std::hash` of each of `fields`, in order.
template <class... T> std::size_t hashFields(const T&... fields) {
    std::size_t hash = 0;
    ((hash = hashCombine(hash, std::hash<T>()(fields))), ...);
    return hash;
}

} // namespace carob::detail

template <> struct std::hash<carob::Range> {
    std::size_t operator()(carob::Range range) const noexcept {
        return carob::detail::hashCombine(range.location, range.length);
    }
};

template <> struct std::hash<carob::geometry::Point> {
    std::size_t operator()(carob::geometry::Point point) const noexcept {
        return carob::detail::hashFields(point.x, point.y);
    }
};

template <> struct std::hash<carob::geometry::Size> {
    std::size_t operator()(carob::geometry::Size size) const noexcept {
        return carob::detail::hashFields(size.width, size.height);
    }
};

template <> struct std::hash<carob::geometry::Rect> {
    std::size_t operator()(const carob::geometry::Rect& rect) const noexcept {
        return carob::detail::hashFields(rect.origin, rect.size);
    }
};

template <> struct std::hash<carob::geometry::EdgeInsets> {
    std::size_t operator()(const carob::geometry::EdgeInsets& insets) const noexcept {
        return carob::detail::hashFields(insets.top, insets.left, insets.bottom, insets.right);
    }
};

template <> struct std::hash<carob::DateComponents> {
    std::size_t operator()(const carob::DateComponents& date) const noexcept {
        return carob::detail::hashFields(date.year, date.month, date.day, date.hour, date.minute,
                                         date.second);
    }
};

template <> struct std::hash<carob::DateSpan> {
    std::size_t operator()(const carob::DateSpan& span) const noexcept {
        return carob::detail::hashFields(span.years, span.quarters, span.months, span.weeks, span.days,
                                         span.hours, span.minutes, span.seconds);
    }
};

template <> struct std::hash<carob::LineBounds> {
    std::size_t operator()(const carob::LineBounds& bounds) const noexcept {
        return carob::detail::hashFields(bounds.start, bounds.contentsEnd, bounds.end);
    }
};

template <> struct std::hash<carob::URLQueryItem> {
    std::size_t operator()(const carob::URLQueryItem& item) const noexcept {
        return carob::detail::hashFields(item.name, item.value);
    }
};

template <> struct std::hash<carob::URLComponents> {
    std::size_t operator()(const carob::URLComponents& url) const {
        return carob::detail::hashFields(url.host(), url.path(), url.query());
    }
};

template <> struct std::hash<carob::TimeZone> {
    std::size_t operator()(const carob::TimeZone& zone) const {
        return carob::detail::hashBytes(zone.name());
    }
};

template <> struct std::hash<carob::URL::QueryItem> {
    std::size_t operator()(const carob::URL::QueryItem& item) const noexcept {
        return carob::detail::hashFields(item.name, item.value);
    }
};

template <> struct std::hash<carob::MutableString> {
    std::size_t operator()(const carob::MutableString& text) const noexcept { return text.hash(); }
};

template <> struct std::hash<carob::Protocol> {
    std::size_t operator()(carob::Protocol protocol) const noexcept {
        return carob::detail::hashBytes(protocol.name());
    }
};

template <> struct std::hash<carob::MethodSignature> {
    std::size_t operator()(const carob::MethodSignature& signature) const {
        return signature ? carob::detail::hashBytes(signature.encoding()) : 0;
    }
};
/// \endcond
