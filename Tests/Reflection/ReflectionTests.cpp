#include "Support/Errors.h"

#include <carob/carob.h>

#include <memory>
#include <variant>

namespace reflection_tests {

using namespace carob;

// clang-format off
enum class [[=NamedCases{}]] Priority { low, high, veryHigh [[=Key<"very-high">{}]] };

struct Percent {
    static int encode(double ratio) { return static_cast<int>(ratio * 100); }
    static double decode(int percent) { return percent / 100.0; }
};

struct [[=SnakeCase{}, =ArchiveName<"Base">{}]] Entity {
    std::int64_t entityId = 0;
};

struct Ticket : Entity {
    [[=Required{}, =42]] std::string shortTitle;
    [[=Key<"meta.author">{}, =FormerName<"creator">{}]] std::optional<std::string> author;
    [[=Converter<Percent>{}]] double progress = 0;
    [[=Transient{}]] bool isSelected = false;
    [[=Transient{}]] int* cache = nullptr;
    Priority priority = Priority::low;
    std::vector<Ticket> subtasks;
};

struct Sum;
struct [[=Discriminator<"op">{}]] Node {};
struct [[=DiscriminatorValue<"number">{}]] Literal : Node { int value = 0; };
using Expression = std::variant<Literal, std::unique_ptr<Sum>>;
struct Sum : Node { std::vector<Expression> terms; };

class [[=Reflect{}]] Counter {
public:
    void increment() { ++count_; }

private:
    int count_ = 0;
};
// clang-format on

/// The same members as Ticket, described by hand.
struct ListedTicket : Entity {
    std::string shortTitle;
    std::optional<std::string> author;
    double progress = 0;
    Priority priority = Priority::low;
    std::vector<ListedTicket> subtasks;
};

struct Position {
    int latitude = 0;
    int longitude = 0;
};

struct Landmark : Position {
    std::string name;
};

/// A struct that is not a property type can still be an argument.
struct Request {
    int* result;
};

namespace library {
enum Mode { reading, writing };
class Handle {
    Mode mode = writing;
};
} // namespace library

} // namespace reflection_tests

template <> struct carob::TypeTraits<reflection_tests::library::Handle> : carob::Reflect {};
template <> struct carob::TypeTraits<reflection_tests::library::Mode> : carob::NamedCases {};

template <> struct carob::TypeTraits<reflection_tests::Position> {
    using Fields = carob::Fields<Field<"lat", &reflection_tests::Position::latitude>>;
};

template <> struct carob::TypeTraits<reflection_tests::ListedTicket> {
    using T = reflection_tests::ListedTicket;
    using Attributes = carob::Attributes<SnakeCase>;
    using Fields =
        carob::Fields<Field<"entityId", &T::entityId>, Field<"shortTitle", &T::shortTitle, Required>,
                      Field<"author", &T::author, Key<"meta.author">>,
                      Field<"progress", &T::progress, Converter<reflection_tests::Percent>>,
                      Field<"priority", &T::priority>, Field<"subtasks", &T::subtasks>>;
};

namespace reflection_tests {
namespace {

class Board : public Object {
    CAROB_CLASS(Board, Object)
public:
    CAROB_PROPERTY(ticket, Ticket);
    CAROB_PROPERTY(formula, Sum);
    CAROB_METHOD(void, serve, (Request request)) { *request.result = 1; }
};

static_assert(!PropertyType<Request> && !PropertyType<std::vector<Request>> && !PropertyType<ErrorLocation>);

// Reflection produces what a program would write by hand, so both are mapped by the same code.
static_assert(std::is_same_v<detail::TraitsOf<Entity>::Fields, Fields<Field<"entityId", &Entity::entityId>>>);

constexpr std::string_view ticketJSON =
    R"({"entity_id":7,"short_title":"plan","meta":{"author":"Li"},"progress":50,"priority":"very-high",)"
    R"("subtasks":[{"entity_id":8,"short_title":"","progress":0,"priority":"low","subtasks":[]}]})";

TEST(Reflection, AnnotationsAreAttributes) {
    Ticket ticket = fromJSON<Ticket>(ticketJSON);
    EXPECT_EQ(ticket.progress, 0.5);
    EXPECT_EQ(ticket.subtasks.at(0).entityId, 8);
    ticket.isSelected = true;
    EXPECT_EQ(toJSON(unarchive<Ticket>(archive(ticket))), ticketJSON);
    EXPECT_EQ(toJSON(fromDictionary<Ticket>(toDictionary(ticket))), ticketJSON);
    EXPECT_EQ(unarchive<Ticket>(archive(Dictionary{{"shortTitle", ""}, {"creator", "Al"}})).author, "Al");
    EXPECT_ERROR(missingKey, "short_title", (void)fromJSON<Ticket>("{}"));
}

TEST(Reflection, StoredFormsEqualThoseOfFields) {
    const auto listed = fromJSON<ListedTicket>(ticketJSON);
    EXPECT_EQ(toJSON(listed), ticketJSON);
    EXPECT_EQ(archive(listed), archive(fromJSON<Ticket>(ticketJSON)));
}

TEST(Reflection, ClassesOptInAndExplicitTraitsWin) {
    Counter counter;
    counter.increment();
    EXPECT_EQ(toJSON(unarchive<Counter>(archive(counter))), R"({"count_":1})");
    EXPECT_EQ(toJSON(library::Handle()), R"({"mode":"writing"})");
    EXPECT_EQ(toJSON(Landmark{{1, 2}, "pier"}), R"({"lat":1,"name":"pier"})");
}

TEST(Reflection, StructsWorkAsProperties) {
    const std::string formula = R"({"op":"Sum","terms":[{"op":"number","value":1},{"op":"Sum","terms":[]}]})";
    const auto board = make<Board>();
    board->ticket = fromJSON<Ticket>(ticketJSON);
    board->formula = fromJSON<Sum>(formula);
    EXPECT_TRUE(
        Predicate("ticket.priority == 'very-high' AND ticket.subtasks.0.entityId == 8").evaluate(board));
    EXPECT_THAT(describe(board),
                testing::HasSubstr("formula: {terms: [Literal({value: 1}), Sum({terms: []})]}"));

    const Ref<Board> copy = deepCopy(board);
    EXPECT_EQ(toJSON(copy->formula()), formula);
    setValueForKeyPath(copy, "ticket.isSelected", true);
    EXPECT_TRUE(copy->ticket().isSelected && isEqualByValue(copy, board));
    setValueForKeyPath(copy, "formula.terms.0.Literal.value", 2);
    EXPECT_FALSE(isEqualByValue(copy, board));

    int result = 0;
    board->serve(Request{&result});
    EXPECT_EQ(result, 1);
}

} // namespace
} // namespace reflection_tests
