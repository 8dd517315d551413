// Every input that decodes must archive again, or report the unknown data that it cannot write back. Further
// round trips must give the same bytes. LeakSanitizer checks that cycles are freed.
#include "ArchiveMutator.h"

#include <chrono>
#include <cstdlib>
#include <map>
#include <set>

using namespace carob;

struct Stop {
    int minute = 0;
    Id note;
};

template <> struct carob::TypeTraits<Stop> {
    using Fields = carob::Fields<Field<"minute", &Stop::minute>, Field<"note", &Stop::note>>;
};

class Node : public Object {
    CAROB_CLASS(Node, Object, ArchiveVersion<1>)
public:
    using Table = std::map<std::string, std::vector<Ref<Node>>>;
    using Timetable = std::map<std::string, Stop>;

    CAROB_PROPERTY(number, int, FormerName<"count">);
    CAROB_PROPERTY(name, std::optional<std::string>);
    CAROB_PROPERTY(next, Ref<Node>);
    CAROB_PROPERTY(parent, Weak<Node>);
    CAROB_PROPERTY(anyParent, Weak<Id>);
    CAROB_PROPERTY(table, Table);
    CAROB_PROPERTY(numbers, std::set<std::uint16_t>);
    CAROB_PROPERTY(when, std::chrono::system_clock::time_point);
    CAROB_PROPERTY(frame, geometry::Rect);
    CAROB_PROPERTY(stops, std::vector<Stop>);
    CAROB_PROPERTY(start, std::optional<Stop>);
    CAROB_PROPERTY(timetable, Timetable);
    CAROB_PROPERTY(opened, Date);
    CAROB_PROPERTY(delay, std::chrono::nanoseconds);
    CAROB_PROPERTY(list, Array);
    CAROB_PROPERTY(members, MutableSet);
    CAROB_PROPERTY(payload, Id);

    void migrate(Coder& coder, int) { number = coder.decode<int>("old", number()); }
};

class Coded : public Node {
    CAROB_CLASS(Coded, Node)
public:
    CAROB_METHOD(void, initWithCoder, (Coder & coder)) {
        coder.decodeProperties();
        try {
            next = coder.decode<Node>("other", next());
        } catch (const Error&) {
            payload = coder.decode<Id>("other");
        }
    }
};

namespace {

template <class T> void checkRoundTrip(const Data& input, const UnarchiveOptions& options) {
    std::optional<Graph<T>> graph;
    try {
        graph.emplace(unarchiveGraph<T>(input, options));
    } catch (const Error&) {
        return;
    }
    Data first;
    try {
        first = archive(*graph);
    } catch (const Error& error) {
        if (error.code() == ErrorCode::unsupported &&
            (error.message().contains("would be lost") || error.message().contains("cannot match")))
            return;
        throw;
    }
    // `first` may still reserve records for objects that only weak references reach.
    const Data second = archive(unarchiveGraph<T>(first));
    if (archive(unarchiveGraph<T>(second)) != second)
        std::abort();
}

void checkDocument(const Data& input, const Limits& limits) {
    try {
        ArchiveDocument document = ArchiveDocument::read(input, limits);
        for (ObjectIndex number = 0; number < document.size(); ++number)
            (void)document.kindOf(number);
        document.setValueForKeyPath("next.payload", Array{1});
    } catch (const Error&) { // NOLINT(bugprone-empty-catch): rejecting the input is valid.
    }
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    const Data input(std::span<const std::uint8_t>(bytes, size));
    const UnarchiveOptions options{
        .limits = {.maxDecompressedSize = 1U << 20U, .maxExpandedSize = 1U << 20U}};
    checkRoundTrip<Id>(input, options);
    checkRoundTrip<Ref<Node>>(input, options);
    checkRoundTrip<std::vector<Stop>>(input, options);
    try {
        (void)unarchive<Node>(input, options);
    } catch (const Error&) { // NOLINT(bugprone-empty-catch): rejecting the input is valid.
    }
    checkDocument(input, options.limits);
    return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* bytes, std::size_t size, std::size_t capacity,
                                               unsigned seed) {
    static const Array keys{"number",    "count",   "name",   "next",  "parent",  "anyParent",
                            "table",     "numbers", "when",   "frame", "stops",   "start",
                            "timetable", "opened",  "delay",  "list",  "members", "payload",
                            "old",       "other",   "minute", "note"};
    return fuzz::mutateArchive(bytes, size, capacity, seed, keys, Array{"Node", "Coded"});
}
