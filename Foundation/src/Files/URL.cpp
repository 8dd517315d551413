#include "Support/ValueClass.h"
#include "URLParts.h"

#include <carob/Foundation/CharacterSet.h>
#include <carob/Foundation/detail/ASCII.h>

#include <algorithm>
#include <atomic>
#include <memory>
#include <ranges>

namespace carob {
namespace detail {

struct ParsedURL {
    String text = {};
    URLLayout layout = {};

    [[nodiscard]] URLView getView() const noexcept { return {text.utf8(), layout}; }
};

struct URLReference {
    URLReference() = default;
    URLReference(ParsedURL reference, URL baseURL) noexcept
        : relative(std::move(reference)), base(std::move(baseURL)) {}
    URLReference(URLReference&& other) noexcept
        : relative(std::move(other.relative)), base(std::move(other.base)),
          absolute(other.absolute.exchange(nullptr, std::memory_order_relaxed)) {}
    ~URLReference() { delete absolute.load(std::memory_order_relaxed); }

    ParsedURL relative;
    URL base;

    /// The result of resolving against `base`. It is computed on first use, because resolving every URL in a
    /// chain of bases would take quadratic memory. A thread that loses the race to publish it frees its copy.
    mutable std::atomic<const ParsedURL*> absolute{nullptr};
};

} // namespace detail

CAROB_VALUE_CLASS(URL, URLReference);
CAROB_VALUE_FROM(URL);

namespace {

const detail::URLReference& getURLReference(const URL& url) noexcept {
    return detail::getPayload<detail::URLObject>(url);
}

[[gnu::noinline]] const detail::ParsedURL& resolveAndCache(const detail::URLReference& reference) {
    std::vector<const detail::URLReference*> chain{&reference};
    while (!chain.back()->base.empty())
        chain.push_back(&getURLReference(chain.back()->base));
    detail::URLParts parts(chain.back()->relative.getView());
    chain.pop_back();
    for (const detail::URLReference* link : chain | std::views::reverse)
        parts.resolve(link->relative.getView());

    auto resolved = std::make_unique<detail::ParsedURL>(parts.buildText());
    resolved->layout = detail::URLLayout::parse(resolved->text.utf8());
    const detail::ParsedURL* published = nullptr;
    return reference.absolute.compare_exchange_strong(published, resolved.get(), std::memory_order_acq_rel)
               ? *resolved.release()
               : *published;
}

const detail::ParsedURL& getAbsoluteURL(const URL& url) {
    const detail::URLReference& reference = getURLReference(url);
    if (reference.base.empty())
        return reference.relative;
    const detail::ParsedURL* cached = reference.absolute.load(std::memory_order_acquire);
    return cached ? *cached : resolveAndCache(reference);
}

} // namespace

detail::URLView detail::getRelativeView(const URL& url) noexcept {
    return getURLReference(url).relative.getView();
}

detail::URLView detail::getAbsoluteView(const URL& url) {
    return getAbsoluteURL(url).getView();
}

URL::URL(const String& text, const URL& base) {
    const std::string_view bytes = text.utf8();
    for (std::size_t offset = 0; offset < bytes.size(); ++offset)
        if (static_cast<unsigned char>(bytes[offset]) < ' ' || bytes[offset] == '\x7F')
            throw Error(ErrorCode::syntax, "a URL cannot hold a control character", {.offset = offset});
    if (!text.empty() || !base.empty())
        *this = from(
            make<detail::URLObject>(detail::URLReference({text, detail::URLLayout::parse(bytes)}, base)));
}

std::string URL::percentEncode(std::string_view text, std::string_view keep) {
    std::string encoded;
    detail::appendPercentEncoded(encoded, text, keep);
    return encoded;
}

std::string URL::percentEncode(std::string_view text, const CharacterSet& allowed) {
    std::string encoded;
    for (const char c : text) {
        if (const char32_t byte = static_cast<unsigned char>(c); byte < 0x80 && allowed.contains(byte))
            encoded += c;
        else
            detail::appendPercentEscape(encoded, c);
    }
    return encoded;
}

std::string URL::percentDecode(std::string_view text) {
    std::string decoded(text.substr(0, text.find('%')));
    for (std::size_t i = decoded.size(); i < text.size(); ++i) {
        const bool mayBeEscape = text[i] == '%' && i + 2 < text.size();
        const int high = mayBeEscape ? detail::parseHexDigit(text[i + 1]) : -1;
        const int low = mayBeEscape ? detail::parseHexDigit(text[i + 2]) : -1;
        if (high < 0 || low < 0) {
            decoded += text[i];
        } else {
            decoded += static_cast<char>(high * 16 + low);
            i += 2;
        }
    }
    return decoded;
}

String URL::relativeString() const {
    return getURLReference(*this).relative.text;
}
URL URL::baseURL() const {
    return getURLReference(*this).base;
}
String URL::absoluteString() const {
    return getAbsoluteURL(*this).text;
}

std::string URL::scheme() const {
    const std::string_view delimited = detail::getAbsoluteView(*this).getScheme();
    std::string name(delimited.substr(0, delimited.size() - 1));
    std::ranges::transform(name, name.begin(), detail::toLowerASCII);
    return name;
}

std::string URL::user() const {
    return percentDecode(detail::getAbsoluteView(*this).getUser().value_or(""));
}
std::string URL::password() const {
    return percentDecode(detail::getAbsoluteView(*this).getPassword().value_or(""));
}
std::string URL::host() const {
    return detail::decodeHost(detail::getAbsoluteView(*this).getHost());
}
std::optional<std::uint16_t> URL::port() const {
    return getAbsoluteURL(*this).layout.port;
}
std::string URL::path() const {
    return percentDecode(detail::getAbsoluteView(*this).getPath());
}
std::string URL::query() const {
    return std::string(detail::skipDelimiter(detail::getAbsoluteView(*this).getQuery()));
}
std::string URL::fragment() const {
    return percentDecode(detail::skipDelimiter(detail::getAbsoluteView(*this).getFragment()));
}

std::vector<URL::QueryItem> URL::queryItems() const {
    const std::string_view text = detail::skipDelimiter(detail::getAbsoluteView(*this).getQuery());
    std::vector<QueryItem> items;
    for (const std::string_view item : detail::splitURLPart(text, '&')) {
        const std::string_view name = item.substr(0, item.find('='));
        items.push_back({percentDecode(name), percentDecode(detail::skipDelimiter(item, name.size() + 1))});
    }
    return items;
}

URL URL::appendingQueryItem(std::string_view name, std::string_view value) const {
    detail::URLParts parts(detail::getAbsoluteView(*this));
    if (parts.query != "?")
        parts.query += parts.query.empty() ? '?' : '&';
    parts.query += percentEncode(name) + '=' + percentEncode(value);
    return URL(parts.buildText());
}

std::size_t URL::hash() const noexcept {
    return detail::hashCombine(relativeString().hash(), baseURL().relativeString().hash());
}

int URL::compare(const URL& other) const {
    for (URL a = *this, b = other; a.word() != b.word(); a = a.baseURL(), b = b.baseURL()) {
        if (a.empty() || b.empty())
            return a.empty() ? -1 : 1;
        if (const int order = a.relativeString().compare(b.relativeString()))
            return order;
    }
    return 0;
}

} // namespace carob
