#include "JSONIndex.h"

#include "Simdjson.h"
#include "Support/Pages.h"

namespace carob::detail {

namespace {

static_assert(JSONIndex::padding >= simdjson::SIMDJSON_PADDING &&
              JSONIndex::maxTextSize <= simdjson::SIMDJSON_MAXSIZE_BYTES);

/// For a document of at least this size, page faults on small pages take longer than indexing.
constexpr std::size_t minHugePageDocumentSize = std::size_t{4} << 20U;

} // namespace

JSONIndex::JSONIndex() noexcept = default;
JSONIndex::~JSONIndex() = default;

void JSONIndex::reserveCapacity(std::size_t textSize) {
    capacity_ = 0;
    parser_.reset();
    constexpr std::size_t maxDepth = 1; // Only simdjson's second stage, which is not used, has a stack.
    if (simdjson::get_active_implementation()->create_dom_parser_implementation(textSize, maxDepth,
                                                                                parser_) != simdjson::SUCCESS)
        throw std::bad_alloc();
    capacity_ = textSize;
    begin_ = parser_->structural_indexes.get();
    if (textSize >= minHugePageDocumentSize) // The index has capacity for one offset per input byte.
        preferHugePages(parser_->structural_indexes.get(), textSize * sizeof(std::uint32_t));
}

JSONIndex::Status JSONIndex::build(std::string_view text) {
    if (text.size() > capacity_) [[unlikely]]
        reserveCapacity(text.size());
    const simdjson::error_code error = parser_->stage1(reinterpret_cast<const std::uint8_t*>(text.data()),
                                                       text.size(), simdjson::stage1_mode::regular);
    end_ = begin_ + parser_->n_structural_indexes;
    if (error == simdjson::SUCCESS) [[likely]]
        return Status::success;
    if (error == simdjson::UNCLOSED_STRING)
        return Status::unclosedString;
    return error == simdjson::UNESCAPED_CHARS ? Status::controlCharacter : Status::otherError;
}

char* JSONIndex::unescapeString(const char* contents, char* output) const noexcept {
    return reinterpret_cast<char*>(parser_->parse_string(reinterpret_cast<const std::uint8_t*>(contents),
                                                         reinterpret_cast<std::uint8_t*>(output)));
}

} // namespace carob::detail
