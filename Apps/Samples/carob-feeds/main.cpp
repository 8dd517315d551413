// carob-feeds keeps the entries of JSON feeds in an object store. The same program is the daemon and its
// control client. With no arguments, it demonstrates both on a feed that it serves on loopback.
#include <carob/Kit.h>
#include <carob/Networking.h>
#include <carob/Remote.h>
#include <carob/Store.h>

#include <algorithm>
#include <print>

using namespace carob;
using namespace std::chrono_literals;

enum class Action { serve, status, query, refresh };

template <> struct carob::TypeTraits<Action> {
    static constexpr EnumCase<Action> cases[]{{"serve", Action::serve},
                                              {"status", Action::status},
                                              {"query", Action::query},
                                              {"refresh", Action::refresh}};
};

class Options : public Object {
    CAROB_CLASS(Options, Object, Help<"Keeps the entries of JSON feeds in a database.">)
public:
    using Path = std::filesystem::path;

    CAROB_PROPERTY(action, Action, Positional, Required, Help<"Runs the daemon, or sends it a request">);
    CAROB_PROPERTY(text, std::string, Positional, Help<"The text that query finds in titles">);
    CAROB_PROPERTY(config, Path, ConfigurationFile, Help<"Options in JSON, reread when the file changes">) =
        getStandardDirectory(StandardDirectory::configuration) / "carob-feeds.json";
    CAROB_PROPERTY(directory, Path, Help<"Contains the database and the control socket">) =
        getStandardDirectory(StandardDirectory::data) / "carob-feeds";
    CAROB_PROPERTY(feed, std::vector<URL>, Help<"A JSON array of objects that have an id and a title">);
    CAROB_PROPERTY(interval, std::chrono::milliseconds, Help<"The time between refreshes">) = 15min;
    CAROB_PROPERTY(concurrency, unsigned, Help<"The number of feeds that are fetched at once">) = 4;
    CAROB_PROPERTY(hook, std::vector<std::string>, Help<"A command that reads new entries as JSON">);

    CAROB_METHOD(bool, validateConcurrency, (unsigned count)) { return count > 0; }
    CAROB_METHOD(bool, validateInterval, (double seconds)) { return seconds > 0; }

    [[nodiscard]] Endpoint getEndpoint() const { return Endpoint::unixSocket(directory() / "control"); }
};

class Entry : public Object {
    CAROB_CLASS(Entry, Object)
public:
    CAROB_PROPERTY(id, std::string, PrimaryKey, Required);
    CAROB_PROPERTY(title, std::string, Required);
};

using Entries = std::vector<Ref<Entry>>;
using FeedService =
    DeclareProtocol<"FeedService", RequiredMethod<"status", std::size_t()>,
                    RequiredMethod<"query:", Entries(std::string)>, RequiredMethod<"refresh", std::size_t()>>;

/// The store and the session belong to the main loop. Control calls arrive on another thread, so that
/// `status` never waits for a save, and the other methods move to the main loop.
class Daemon : public Object {
    CAROB_CLASS(Daemon, Object, Adopts<FeedService>)
public:
    explicit Daemon(const Ref<Options>& options) : store_(options->directory() / "entries.store") {
        entryCount = store_.count<Entry>();
        configure(options);
    }

    CAROB_PROPERTY(entryCount, std::size_t, Atomic);

    CAROB_METHOD(std::size_t, status, ()) { return entryCount(); }

    CAROB_METHOD(Task<Entries>, query, (std::string text)) {
        co_await ResumeOn(mainLoop_);
        co_return co_await store_.fetchInBackground<Entry>(
            {.predicate = Predicate("title CONTAINS[cd] %@", text), .limit = 100});
    }

    /// Returns the number of new entries. A feed that fails is logged, and does not affect the others.
    CAROB_METHOD(Task<std::size_t>, refresh, ()) {
        co_await ResumeOn(mainLoop_);
        TaskGroup<std::size_t> group({.maxConcurrency = options_->concurrency()});
        for (const URL& feed : options_->feed())
            group.add(synchronizeFeed(feed));
        co_return std::ranges::fold_left(co_await group.wait(), std::size_t{0}, std::plus());
    }

    /// Applies `options`, and refreshes immediately.
    void configure(const Ref<Options>& options) {
        options_ = options;
        refreshes_.add(refresh());
        timer_ = mainLoop_.every(options->interval(), [this] {
            if (refreshes_.size() == 0)
                refreshes_.add(refresh());
        });
    }

private:
    Task<std::size_t> synchronizeFeed(URL feed) {
        const Logger logger = Logger("feeds").with("feed", feed);
        Entries newEntries;
        try {
            newEntries = saveEntries(feed, co_await session_.fetchJSON<Entries>(feed));
            logger.with("newEntryCount", newEntries.size()).info("synchronized");
            if (!newEntries.empty() && !options_->hook().empty()) {
                const ProcessResult hook = co_await runProcess(
                    options_->hook(), {.standardInput = Data(toJSON(newEntries)), .timeout = 1min});
                if (hook.exitStatus != 0)
                    logger.warning("the hook exited with status {}: {}", hook.exitStatus,
                                   hook.standardError.view());
            }
        } catch (const Error& error) {
            logger.error("{}", error.what());
        }
        co_return newEntries.size();
    }

    /// Saves `entries` in one transaction, and returns those that the store did not have.
    Entries saveEntries(const URL& feed, const Entries& entries) try {
        Entries newEntries;
        for (const Ref<Entry>& entry : entries) {
            entry->id = std::format("{}#{}", feed, entry->id());
            if (store_.upsert(entry).get() == entry.get())
                newEntries.push_back(entry);
        }
        store_.save();
        entryCount = entryCount() + newEntries.size();
        return newEntries;
    } catch (const Error&) {
        store_.rollback();
        throw;
    }

    const RunLoopRef mainLoop_ = RunLoop::current();
    Ref<Options> options_;
    ObjectStore store_;
    URLSession session_{{.timeout = 5min, .retry = {.maxAttempts = 4}}};
    TaskGroup<std::size_t> refreshes_;
    Subscription timer_;
};

/// Runs the daemon until a signal arrives, or until `client` has finished if there is one.
int runDaemon(const std::function<Ref<Options>()>& loadOptions, std::optional<Task<>> client = {}) {
    Application application;
    const Ref<Options> options = loadOptions();
    std::filesystem::create_directories(options->directory());
    const auto daemon = make<Daemon>(options);

    const FileWatcher watcher(options->config());
    const Subscription reloading = watcher.onChange([&](FileEvent) { daemon->configure(loadOptions()); });

    const RunLoopThread controlThread;
    const RemoteServer server(controlThread.loop(), options->getEndpoint());
    const Subscription exported = server.exportObject<FeedService>("feeds", daemon);
    return client ? application.run(std::move(*client)) : application.run();
}

/// Sends one request to the daemon, and prints the reply.
Task<> sendRequest(Endpoint endpoint, Action action, std::string text = {}) {
    const auto service = (co_await connectRemote<FeedService>(endpoint, "feeds")).withTimeout(10min);
    if (action == Action::status)
        std::println("{}", Bundle::main().localizedString("%lld entries", co_await service.send<"status">()));
    else if (action == Action::refresh)
        std::println("{}",
                     Bundle::main().localizedString("%lld new entries", co_await service.send<"refresh">()));
    else
        for (const Ref<Entry>& entry : co_await service.send<"query:">(text))
            std::println("{}", toJSON(entry));
}

/// Answers each HTTP request with the current `body`.
Task<> serveFeed(Ref<Listener> listener, const std::string& body) {
    for (;;) {
        const Ref<Stream> stream = co_await nextStream(listener);
        while (!(co_await readFrom(stream)).value_or("").empty()) {
        }
        stream->write(std::format("HTTP/1.0 200 OK\r\nContent-Length: {}\r\n\r\n{}", body.size(), body));
        co_await closeStream(stream);
    }
}

Task<> demonstrateRequests(Endpoint endpoint, std::string& body) {
    const auto service = co_await connectRemote<FeedService>(endpoint, "feeds");
    co_await service.send<"refresh">();
    co_await sendRequest(endpoint, Action::status);
    body = R"([{"id": 2, "title": "Middlemarch"}, {"id": 3, "title": "Émile"}])";
    co_await sendRequest(endpoint, Action::refresh);
    co_await sendRequest(endpoint, Action::query, "emile");
}

int runDemonstration() {
    std::string body = R"([{"id": 1, "title": "Walden"}, {"id": 2, "title": "Middlemarch"}])";
    const auto listener = make<Listener>(Endpoint::tcp(0));
    const Subscription serving = spawn(serveFeed(listener, body));

    const auto options = make<Options>();
    options->directory =
        createStandardDirectory(StandardDirectory::temporary, std::format("carob-{}", UUID::random()));
    options->config = options->directory() / "config.json";
    options->feed.append(URL("http://" + listener->endpoint().description()));
    const int status = runDaemon([&]() -> const auto& { return options; },
                                 demonstrateRequests(options->getEndpoint(), body));
    std::filesystem::remove_all(options->directory());
    return status;
}

int main(int argumentCount, char** arguments) try {
    if (argumentCount == 1)
        return runDemonstration();
    const ArgumentOptions sources{.environmentPrefix = "CAROB_FEEDS_"};
    const auto options = parseArguments<Options>(argumentCount, arguments, sources);
    if (options->action() == Action::serve)
        return runDaemon([&] { return loadArguments<Options>(argumentCount, arguments, sources); });
    return Application().run(sendRequest(options->getEndpoint(), options->action(), options->text()));
} catch (const std::exception& error) {
    std::println(stderr, "carob-feeds: {}", error.what());
    return 1;
}
