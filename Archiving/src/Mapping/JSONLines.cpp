#include <carob/Archiving/JSONLines.h>

#include <algorithm>
#include <istream>

namespace carob {

namespace detail {

struct [[gnu::visibility("hidden")]] LineMapper::State {
    State(std::istream& stream, const MappingOptions& styles) : input(stream), options(styles) {}

    /// Returns false at the end of the input.
    bool readLine() {
        offset = nextOffset;
        if (!std::getline(input, text)) {
            if (input.bad() || !input.eof())
                throw Error(ErrorCode::io, "the stream of JSON Lines cannot be read");
            return false;
        }
        nextOffset += text.size() + 1;
        if (++line == 1 && text.starts_with("\xEF\xBB\xBF")) {
            text.erase(0, 3);
            offset = 3;
        }
        return true;
    }

    std::istream& input;
    MappingOptions options;
    std::string text;
    std::size_t line = 0;
    std::size_t offset = 0;
    std::size_t nextOffset = 0;
};

LineMapper::LineMapper(std::istream& input, const MappingOptions& options)
    : state_(std::make_unique<State>(input, options)) {}

LineMapper::~LineMapper() = default;

std::size_t LineMapper::line() const noexcept {
    return state_->line;
}

bool LineMapper::mapNextLine(const MappingTarget& target) {
    State& state = *state_;
    do {
        if (!state.readLine())
            return false;
    } while (state.text.find_first_not_of(" \t\r") == std::string::npos);
    try {
        mapFromJSON(state.text, target, state.options);
    } catch (Error& error) {
        ErrorLocation location = error.location();
        if (location.line > 1 && error.code() == ErrorCode::syntax)
            error = Error(ErrorCode::syntax,
                          "the line contains a bare CR; expected LF or CRLF as the line terminator");
        location.line = state.line;
        location.column = std::max<std::size_t>(location.column, 1);
        location.offset = state.offset + location.offset.value_or(0);
        error.setLocation(std::move(location));
        throw;
    }
    return true;
}

} // namespace detail

} // namespace carob
