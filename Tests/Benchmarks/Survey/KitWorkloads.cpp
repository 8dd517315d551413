#include "Survey.h"

#include <carob/Kit.h>
#include <carob/Kit/SocketTasks.h>

#include <cereal/archives/binary.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <plist/plist.h>

#include <filesystem>
#include <numeric>
#include <sstream>
#include <unordered_map>

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <unistd.h>

namespace survey {
namespace {

using namespace carob;

class Entry : public Object {
    CAROB_CLASS(Entry, Object)
public:
    CAROB_PROPERTY(text, std::string);
    CAROB_PROPERTY(count, std::uint64_t);
    CAROB_PROPERTY(numbers, std::vector<std::uint64_t>);
    CAROB_PROPERTY(children, std::vector<Ref<Entry>>);
};

struct PlainEntry {
    std::string text;
    std::uint64_t count = 0;
    std::vector<std::uint64_t> numbers;
    std::vector<std::shared_ptr<PlainEntry>> children;

    void serialize(auto& coder) { coder(text, count, numbers, children); }
};

/// A directory that is removed with the job.
struct TemporaryDirectory {
    const std::filesystem::path path =
        std::filesystem::temp_directory_path() / ("carob-survey-" + UUID::random().description());
    TemporaryDirectory() { std::filesystem::create_directory(path); }
    ~TemporaryDirectory() {
        std::error_code ignored;
        std::filesystem::remove_all(path, ignored);
    }
};

/// For a job that needs no preparation.
template <class Work> Prepare each(Work work) {
    return [work](std::size_t items) -> Job { return [work, items] { return work(items); }; };
}

template <class Work> Prepare inDirectory(Work work) {
    return [work](std::size_t items) -> Job {
        return [work, items, directory = std::make_shared<TemporaryDirectory>()] {
            return work(items, directory->path);
        };
    };
}

std::string keyFor(std::size_t i) {
    return "window.setting-" + std::to_string(i);
}

// Undo

const Workload undoSteps("undo_steps", each([](std::size_t items) {
                             const auto entry = make<Entry>();
                             UndoManager history;
                             history.setGroupsByEvent(false);
                             const Subscription attached = history.attach(entry);
                             for (std::size_t i = 1; i <= items; ++i)
                                 entry->count = i;
                             std::uint64_t sum = 0;
                             while (history.undo())
                                 sum += entry->count();
                             return sum;
                         }),
                         "plain", each([](std::size_t items) {
                             const auto entry = std::make_shared<PlainEntry>();
                             std::vector<std::function<void()>> undoSteps;
                             std::vector<std::function<void()>> redoSteps;
                             auto* steps = &undoSteps;
                             const std::function<void(std::uint64_t)> setCount = [&](std::uint64_t count) {
                                 steps->emplace_back([&setCount, weak = std::weak_ptr(entry),
                                                      old = std::exchange(entry->count, count)] {
                                     if (weak.lock())
                                         setCount(old);
                                 });
                             };
                             for (std::size_t i = 1; i <= items; ++i)
                                 setCount(i);
                             std::uint64_t sum = 0;
                             for (steps = &redoSteps; !undoSteps.empty(); undoSteps.pop_back()) {
                                 undoSteps.back()();
                                 sum += entry->count;
                             }
                             return sum;
                         }));

std::vector<std::uint64_t> numbersUpTo(std::size_t items) {
    std::vector<std::uint64_t> numbers(items);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

const Workload undoRun("undo_run", each([](std::size_t items) {
                           const auto entry = make<Entry>();
                           entry->numbers = numbersUpTo(items);
                           UndoManager history;
                           const Subscription attached = history.attach(entry);
                           history.group("Cut", [&] { entry->numbers.remove(0, items / 2); });
                           history.undo();
                           return std::accumulate(entry->numbers().begin(), entry->numbers().end(),
                                                  std::uint64_t{0});
                       }),
                       "plain", each([](std::size_t items) {
                           std::vector<std::uint64_t> numbers = numbersUpTo(items);
                           const auto middle = numbers.begin() + static_cast<std::ptrdiff_t>(items / 2);
                           const std::vector<std::uint64_t> cut(numbers.begin(), middle);
                           numbers.erase(numbers.begin(), middle);
                           numbers.insert(numbers.begin(), cut.begin(), cut.end());
                           return std::accumulate(numbers.begin(), numbers.end(), std::uint64_t{0});
                       }));

// Documents: fill one, save it durably, open it again.

const Workload documents("document_save_open",
                         inDirectory([](std::size_t items, const std::filesystem::path& directory) {
                             std::filesystem::remove(directory / "file");
                             {
                                 const auto document = Document<Entry>::openOrCreate(directory / "file");
                                 for (std::size_t i = 0; i < items; ++i) {
                                     const auto child = make<Entry>();
                                     child->text = keyFor(i);
                                     document->children.append(child);
                                 }
                             }
                             return Document<Entry>::open(directory / "file")->children().size();
                         }),
                         "cereal", inDirectory([](std::size_t items, const std::filesystem::path& directory) {
                             std::filesystem::remove(directory / "file");
                             {
                                 PlainEntry model;
                                 for (std::size_t i = 0; i < items; ++i)
                                     model.children.emplace_back(std::make_shared<PlainEntry>())->text =
                                         keyFor(i);
                                 std::ostringstream bytes;
                                 cereal::BinaryOutputArchive{bytes}(model);
                                 Data::adopt(std::move(bytes).str()).writeFile(directory / "file");
                             }
                             std::istringstream bytes(std::string(Data::readFile(directory / "file").view()));
                             PlainEntry model;
                             cereal::BinaryInputArchive{bytes}(model);
                             return model.children.size();
                         }),
                         100'000);

// Defaults

const Workload
    defaultsSave("defaults_set_save",
                 inDirectory([](std::size_t items, const std::filesystem::path& directory) {
                     std::filesystem::remove(directory / "app.plist");
                     const auto defaults = make<UserDefaults>("app", UserDefaultsOptions{directory});
                     for (std::size_t i = 0; i < items; ++i)
                         defaults->set(keyFor(i), i);
                     defaults->synchronize();
                     return defaults->dictionary().size();
                 }),
                 "libplist", inDirectory([](std::size_t items, const std::filesystem::path& directory) {
                     std::filesystem::remove(directory / "app.plist");
                     const std::unique_ptr<void, void (*)(plist_t)> values(plist_new_dict(), plist_free);
                     for (std::size_t i = 0; i < items; ++i)
                         plist_dict_set_item(values.get(), keyFor(i).c_str(), plist_new_uint(i));
                     char* bytes = nullptr;
                     std::uint32_t size = 0;
                     plist_to_xml(values.get(), &bytes, &size);
                     const std::unique_ptr<char, void (*)(char*)> text(bytes, plist_to_xml_free);
                     Data(std::string_view(bytes, size)).writeFile(directory / "app.plist");
                     return std::size_t{plist_dict_get_size(values.get())};
                 }),
                 100'000);

template <class Get> Job lookUps(std::size_t items, Get get) {
    std::vector<std::string> keys(100);
    for (std::size_t i = 0; i < keys.size(); ++i)
        keys[i] = keyFor(i);
    return [items, keys, get] {
        std::uint64_t sum = 0;
        for (std::size_t i = 0; i < items; ++i)
            sum += get(keys[i % keys.size()]);
        return sum;
    };
}

std::unordered_map<std::string, std::uint64_t> settings() {
    std::unordered_map<std::string, std::uint64_t> values;
    for (std::size_t i = 0; i < 100; ++i)
        values[keyFor(i)] = i;
    return values;
}

const Workload defaultsGet(
    "defaults_get",
    [](std::size_t items) {
        const auto directory = std::make_shared<TemporaryDirectory>();
        const auto defaults = make<UserDefaults>("app", UserDefaultsOptions{directory->path});
        defaults->registerDefaults(Dictionary::fromRange(settings()));
        return lookUps(items, [directory, defaults](const std::string& key) {
            return defaults->get<std::uint64_t>(key);
        });
    },
    "plain",
    [](std::size_t items) {
        return lookUps(items, [values = settings()](const std::string& key) { return values.at(key); });
    });

// Sockets: one thread holds both ends of a loopback connection. It writes a batch of lines, then reads them.

const std::string line = "a line of about forty bytes, as in a chat";

class LineCounter : public Object {
    CAROB_CLASS(LineCounter, Object)
public:
    CAROB_METHOD_AS(void, didRead, "stream:didRead:", (const Ref<Stream>&, const std::string& text)) {
        bytes += text.size();
    }
    std::uint64_t bytes = 0;
};

Task<> countLines(Ref<Stream> stream,
                  Ref<LineCounter> counter) { // NOLINT(performance-unnecessary-value-param)
    while (const auto text = co_await readFrom(stream))
        counter->bytes += text->size();
}

Prepare linesByCarob(std::size_t batch, bool usesTask) {
    return [=](std::size_t items) -> Job {
        const auto listener = make<Listener>(Endpoint::tcp(0));
        const Ref<Stream> writer = Stream::connect(listener->endpoint());
        Ref<Stream> reader;
        RunLoop::current().runUntil([&] { return reader || (reader = listener->tryAccept()); });
        const auto counter = make<LineCounter>();
        const auto task = std::make_shared<Subscription>();
        if (usesTask)
            *task = spawn(countLines(reader, counter));
        else
            reader->addDelegate(counter);
        return [=, alive = std::pair(reader, task)] {
            counter->bytes = 0;
            for (std::size_t sent = 0; sent < items;) {
                for (const std::size_t end = std::min(items, sent + batch); sent < end; ++sent)
                    writer->writeLine(line);
                RunLoop::current().runUntil([&] { return counter->bytes == sent * line.size(); });
            }
            return counter->bytes;
        };
    };
}

struct PlainConnection {
    int writer = ::socket(AF_INET, SOCK_STREAM, 0);
    int reader = -1;

    PlainConnection() {
        sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
        auto* generic = reinterpret_cast<sockaddr*>(&address);
        socklen_t size = sizeof address;
        const int listener = ::socket(AF_INET, SOCK_STREAM, 0);
        const int yes = 1;
        ::setsockopt(writer, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
        if (::bind(listener, generic, size) == 0 && ::listen(listener, 1) == 0 &&
            ::getsockname(listener, generic, &size) == 0 && ::connect(writer, generic, size) == 0)
            reader = ::accept(listener, nullptr, nullptr);
        ::close(listener);
    }
    ~PlainConnection() {
        ::close(writer);
        ::close(reader);
    }
};

Prepare linesByHand(std::size_t batch) {
    return [=](std::size_t items) -> Job {
        return [=, connection = std::make_shared<PlainConnection>()] {
            std::uint64_t bytes = 0;
            std::string out;
            std::string in;
            for (std::size_t sent = 0; sent < items; out.clear()) {
                for (const std::size_t end = std::min(items, sent + batch); sent < end; ++sent)
                    (out += line) += '\n';
                in.resize(out.size());
                if (::write(connection->writer, out.data(), out.size()) != std::ssize(out) ||
                    ::recv(connection->reader, in.data(), in.size(), MSG_WAITALL) != std::ssize(in))
                    throw std::runtime_error("the loopback connection failed");
                for (std::size_t at = 0, end = 0; (end = in.find('\n', at)) != std::string::npos;
                     at = end + 1)
                    bytes += in.substr(at, end - at).size();
            }
            return bytes;
        };
    };
}

const Workload linesToDelegate("socket_lines_delegate", linesByCarob(1000, false), "plain",
                               linesByHand(1000));
const Workload linesToTask("socket_lines_task", linesByCarob(1000, true), "plain", linesByHand(1000));
const Workload lineByLine("socket_line_by_line", linesByCarob(1, false), "plain", linesByHand(1), 10'000);

} // namespace
} // namespace survey
