// `carob call`: lists and calls the methods that a running program exports.

#include <carob/Archiving/JSON.h>
#include <carob/Foundation/detail/TerminalText.h>
#include <carob/Remote/RemoteInspection.h>

#ifdef CAROB_HAS_NATS
#include <carob/Distributed/NatsEndpoint.h>
#endif

#include <algorithm>
#include <charconv>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <format>
#include <map>
#include <span>

namespace {

using namespace carob;

constexpr std::string_view helpText = R"(Usage: carob call [OPTIONS] ADDRESS [OBJECT [SELECTOR [JSON...]]]

Sends SELECTOR to an object that a running program exports, with one JSON value for each argument, and prints
the result as JSON. Without SELECTOR, lists the methods of OBJECT, or of every object.

ADDRESS is the path of a Unix socket, or nats://[USER:PASSWORD@]HOST[:PORT]/SERVICE, or the same with tls://.

Options:
  --timeout SECONDS          The timeout of the call (default: 30)
  --subject-prefix PREFIX    The NATS subject prefix (default: carob)
  --credentials-file FILE    A NATS .creds file
  --ca-file FILE             Certificate authorities to trust, in PEM
  --certificate-file FILE    The client's TLS certificate, in PEM
  --key-file FILE            The key of that certificate
  -h, --help                 Print this help

Example:
  carob call /run/user/1000/counter.socket counter add: 42
)";

constexpr std::string_view optionNames[]{"--timeout", "--subject-prefix",   "--credentials-file",
                                         "--ca-file", "--certificate-file", "--key-file"};

struct UsageError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

struct CallArguments {
    std::vector<std::string> positionals;
    std::map<std::string_view, std::string> options;
    bool showsHelp = false;
};

/// No JSON text starts with `--`, so options may be anywhere, and an argument such as `-1` is a value.
CallArguments parseCallArguments(std::span<char*> words) {
    CallArguments arguments;
    for (std::size_t index = 0; index < words.size(); ++index) {
        const std::string_view word = words[index];
        const std::string_view name = word.substr(0, word.find('='));
        if (word == "-h" || word == "--help")
            arguments.showsHelp = true;
        else if (word == "--")
            arguments.positionals.append_range(words.subspan(std::exchange(index, words.size()) + 1));
        else if (!word.starts_with("--"))
            arguments.positionals.emplace_back(word);
        else if (!std::ranges::contains(optionNames, name))
            throw UsageError(std::format("unknown option {}", name));
        else if (name.size() < word.size())
            arguments.options[name] = word.substr(name.size() + 1);
        else if (++index < words.size())
            arguments.options[name] = words[index];
        else
            throw UsageError(std::format("{} requires a value", name));
    }
    return arguments;
}

std::chrono::nanoseconds parseTimeout(const std::string& text) {
    double seconds = 0;
    const char* end = text.data() + text.size();
    if (std::from_chars(text.data(), end, seconds).ptr != end || !(seconds > 0) || seconds > 1e9)
        throw UsageError(
            std::format("--timeout is '{}'; expected a positive number of seconds up to 1e9", text));
    return std::chrono::ceil<std::chrono::nanoseconds>(std::chrono::duration<double>(seconds));
}

RemoteEndpoint createEndpoint(const CallArguments& arguments) {
    const std::string& address = arguments.positionals.front();
    const std::size_t schemeEnd = address.find("://");
    if (schemeEnd == std::string::npos)
        return Endpoint::unixSocket(address);
#ifdef CAROB_HAS_NATS
    // A password may contain a slash, so the host starts after the last `@`.
    const std::size_t slash = address.find('/', std::max(schemeEnd + 3, address.rfind('@') + 1));
    if (slash == std::string::npos || slash + 1 == address.size())
        throw UsageError("ADDRESS names no service; expected nats://HOST[:PORT]/SERVICE");
    DistributedOptions options;
    const auto applyOption = [&](std::string_view name, std::string& field) {
        if (const auto found = arguments.options.find(name); found != arguments.options.end())
            field = found->second;
    };
    applyOption("--subject-prefix", options.subjectPrefix);
    applyOption("--credentials-file", options.credentialsFile);
    applyOption("--ca-file", options.caFile);
    applyOption("--certificate-file", options.certificateFile);
    applyOption("--key-file", options.keyFile);
    return createNatsEndpoint(DistributedNotificationCenter(address.substr(0, slash), options),
                              address.substr(slash + 1));
#else
    throw Error(ErrorCode::unsupported, "this build has no NATS support, so ADDRESS must be a socket path");
#endif
}

std::string escapeLine(std::string_view text) {
    std::string line;
    detail::appendTerminalEscaped(line, text);
    return line + '\n';
}

std::string formatObject(const RemoteObjectInfo& object) {
    std::string text = escapeLine(std::format("{} ({})", object.name, object.protocolName));
    for (const RemoteMethodInfo& method : object.methods) {
        std::string types;
        for (const std::string& type : method.argumentTypes)
            types += (types.empty() ? "" : ", ") + type;
        text += escapeLine(std::format("  {} ({}) -> {}", method.selector, types, method.resultType));
    }
    for (const std::string& key : object.observableKeys)
        text += escapeLine("  observable " + key);
    return text;
}

void checkJSONArguments(std::span<const std::string> values) {
    for (std::size_t index = 0; index < values.size(); ++index) {
        try {
            static_cast<void>(fromJSON<Id>(values[index]));
        } catch (const Error& error) {
            throw UsageError(
                std::format("argument {} is not JSON ({}); a string needs quotes, as in '\"text\"'",
                            index + 1, error.what()));
        }
    }
}

void writeOutput(std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
        throw Error(ErrorCode::io, std::strerror(errno), {.file = "<stdout>"});
}

Task<> runRequest(const CallArguments& arguments, Outcome<std::string>& output) try {
    const std::vector<std::string>& words = arguments.positionals;
    RemoteOptions options;
    if (const auto timeout = arguments.options.find("--timeout"); timeout != arguments.options.end())
        options.timeout = parseTimeout(timeout->second);
    std::string text;
    if (words.size() < 3) {
        const std::string name = words.size() == 2 ? words[1] : "";
        const auto objects = co_await listRemoteObjects(createEndpoint(arguments), name, options);
        for (const RemoteObjectInfo& object : objects)
            text += formatObject(object);
    } else {
        const std::vector<std::string> values(words.begin() + 3, words.end());
        checkJSONArguments(values);
        text = co_await callRemoteWithJSON(createEndpoint(arguments), words[1], words[2], values, options);
        // The text is the peer's, so it is parsed and written again, which escapes control characters.
        if (!text.empty())
            text = toJSON(fromJSON<Id>(text), {.indent = 2}) + '\n';
    }
    output.succeed(std::move(text));
} catch (...) {
    output.fail(std::current_exception());
}

std::string runCommand(const CallArguments& arguments) {
    if (arguments.showsHelp)
        return std::string(helpText);
    if (arguments.positionals.empty())
        throw UsageError("ADDRESS is required");
    RunLoop loop;
    Outcome<std::string> output;
    const Subscription request = spawn(loop, runRequest(arguments, output));
    loop.runUntil([&] { return !request.isActive(); });
    return output.take();
}

} // namespace

int main(int argumentCount, char** arguments) {
    try {
        const std::string output =
            runCommand(parseCallArguments(std::span(arguments, argumentCount).subspan(1)));
        std::signal(SIGPIPE, SIG_DFL); // A closed pipe terminates the process silently.
        writeOutput(output);
        return 0;
    } catch (const UsageError& error) {
        std::fputs(escapeLine(std::format("carob call: {}; see carob call --help", error.what())).c_str(),
                   stderr);
        return 2;
    } catch (const std::exception& error) {
        std::fputs(escapeLine(std::format("carob call: {}", error.what())).c_str(), stderr);
        return 1;
    }
}
