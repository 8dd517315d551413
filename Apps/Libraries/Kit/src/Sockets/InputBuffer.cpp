#include "InputBuffer.h"

namespace carob::detail {

bool InputBuffer::append(std::string_view bytes) {
    bytes_.erase(0, start_);
    complete_ -= std::exchange(start_, 0);
    std::size_t scanned = bytes_.size();
    bytes_.append(bytes);
    if (!isLines_)
        finish();
    while (complete_ < bytes_.size()) {
        const std::size_t end = std::min(bytes_.find('\n', scanned), bytes_.size());
        const bool endsInReturn = end > complete_ && bytes_[end - 1] == '\r';
        if (end - complete_ - (endsInReturn ? 1 : 0) > maxLineLength_) {
            dropIncomplete();
            return false;
        }
        if (end == bytes_.size())
            break;
        scanned = complete_ = end + 1;
    }
    return true;
}

void InputBuffer::clear() noexcept {
    std::string().swap(bytes_);
    start_ = complete_ = 0;
}

std::optional<std::string> InputBuffer::take() {
    if (readableBytes() == 0)
        return std::nullopt;
    std::string_view chunk = std::string_view(bytes_).substr(start_, readableBytes());
    const std::size_t end = isLines_ ? chunk.find('\n') : std::string_view::npos;
    start_ += end == std::string_view::npos ? chunk.size() : end + 1;
    chunk = chunk.substr(0, end);
    if (isLines_ && chunk.ends_with('\r'))
        chunk.remove_suffix(1);
    std::string taken(chunk);
    if (start_ == bytes_.size())
        clear(); // An idle connection holds no buffer.
    return taken;
}

} // namespace carob::detail
