// A line-based TCP chat server. Try it with `nc 127.0.0.1 7000` in two terminals.
#include "Modules.h"

#ifdef CHAT_HAS_NATS
#include <carob/Distributed.h>
#endif

#include <sys/resource.h>

#include <charconv>
#include <cstdio>

namespace chat {

constexpr const char* usage = "usage: carob-chat [--port N] [--nats URL]\n"
                              "Relays each line to the other clients; /history and /stats are commands.\n"
                              "  --port N    listen on 127.0.0.1:N; the default is 7000, and 0 picks one\n"
                              "  --nats URL  share the room with the other servers on this NATS server\n";

/// Translates socket events into messages for the modules.
class Server : public Object {
    CAROB_CLASS(Server, Object)
public:
    MulticastDelegateOf<Module> modules;

    CAROB_METHOD_AS(void, didAccept,
                    "listener:didAccept:", (const Ref<Listener>&, const Ref<Stream>& client)) {
        client->addDelegate(this);
        modules.send<"clientDidJoin:">(client);
    }

    CAROB_METHOD_AS(void, didRead, "stream:didRead:", (const Ref<Stream>& client, const std::string& line)) {
        if (line != "/history" && line != "/stats")
            return modules.send<"client:didSay:">(client, line);
        for (const Lines& answer : modules.collect<"answerCommand:">(line))
            for (const std::string& reply : answer)
                Relay::sendLine(*client, reply);
    }

    CAROB_METHOD_AS(void, didClose,
                    "stream:didClose:", (const Ref<Stream>& client, const std::optional<Error>&)) {
        modules.send<"clientDidLeave:">(client);
    }
};

#ifdef CHAT_HAS_NATS
/// Carries lines to and from other servers. They travel as data, since a client may send any bytes.
class Bridge : public Object {
    CAROB_CLASS(Bridge, Object)
public:
    Bridge(const std::string& url, const MulticastDelegateOf<Module>& modules)
        : center_(url, {.receivesOwnPosts = false}),
          onLine_(center_.addObserver("ChatLine", [modules](const Notification& notification) {
              const std::string line(notification.userInfo().at("line").as<Data>().view());
              modules.send<"client:didSay:">(nullptr, line);
          })) {}

    CAROB_METHOD_AS(void, didSay, "client:didSay:", (const Ref<Stream>& client, const std::string& line)) {
        if (client)
            center_.post("ChatLine", "", {{"line", Data(line)}});
    }

private:
    DistributedNotificationCenter center_;
    Subscription onLine_;
};
#endif

struct Arguments {
    int port = 7000;
    std::optional<std::string> natsURL;
    bool isHelpRequested = false;

    explicit Arguments(const std::vector<std::string>& words) {
        for (auto word = words.begin(); word != words.end(); ++word) {
            const std::string name = word->substr(0, word->find('='));
            const auto value = [&] {
                if (name == *word && word + 1 == words.end())
                    throw Error(ErrorCode::invalidArgument, name + " needs a value");
                return name == *word ? *++word : word->substr(name.size() + 1);
            };
            if (name == "--help" || name == "-h")
                isHelpRequested = true;
            else if (name == "--nats")
                natsURL = value();
            else if (name == "--port")
                setPort(value());
            else
                throw Error(ErrorCode::invalidArgument, "unknown argument '" + *word + "'");
        }
    }

    void setPort(const std::string& text) {
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), port);
        if (error != std::errc() || end != text.data() + text.size())
            throw Error(ErrorCode::invalidArgument, "--port needs a number, not '" + text + "'");
    }
};

/// Each client takes a file descriptor, and the usual limit is 1,024.
static void allowManyClients() {
    if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

static int serve(Application& application, const Arguments& arguments) {
    allowManyClients();
    const auto listener =
        make<Listener>(Endpoint::tcp(arguments.port), StreamOptions{.writeLimit = 8'388'608});
    const auto server = make<Server>();
    listener->addDelegate(server);

    const auto relay = make<Relay>();
    const auto history = make<History>();
    const auto statistics = make<Statistics>();
    const RunLoopThread historyThread;
    const RunLoopThread statisticsThread;
    server->modules.add(relay, Delivery::immediate); // It writes to the sockets, so it shares their thread.
    server->modules.add(history, historyThread.loop());
    server->modules.add(statistics, statisticsThread.loop());

    Id bridge;
    if (arguments.natsURL) {
#ifdef CHAT_HAS_NATS
        bridge = make<Bridge>(*arguments.natsURL, server->modules);
        server->modules.add(bridge, Delivery::immediate);
#else
        throw Error(ErrorCode::unsupported, "--nats needs a build with nats.c");
#endif
    }

    std::printf("listening on %s\n", listener->endpoint().description().c_str());
    std::fflush(stdout);
    return application.run();
}

} // namespace chat

int main(int argc, char** argv) {
    try {
        carob::Application application(argc, argv);
        const chat::Arguments arguments(application.arguments());
        if (arguments.isHelpRequested)
            return std::fputs(chat::usage, stdout) < 0 ? 1 : 0;
        return chat::serve(application, arguments);
    } catch (const carob::Error& error) {
        const bool isMisuse = error.code() == carob::ErrorCode::invalidArgument;
        std::fprintf(stderr, "carob-chat: %s\n%s", error.what(), isMisuse ? chat::usage : "");
        return isMisuse ? 2 : 1;
    }
}
