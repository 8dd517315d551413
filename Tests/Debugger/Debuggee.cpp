// The program that gdb_printers.py stops in stopInDebugger(), to print the variables of main().
#include <carob/Foundation.h>
#include <carob/Foundation/DateInterval.h>
#include <carob/Foundation/Measurement.h>
#include <carob/Runtime.h>

#include <cstdint>

using namespace carob;

namespace school {

struct Serial {
    virtual ~Serial() = default;
    int serial = 7;
};

class Person : public Object {
    CAROB_CLASS(Person, Object)
public:
    CAROB_PROPERTY(name, std::string) = "Li";
    CAROB_PROPERTY(age, int) = 23;
    CAROB_PROPERTY(partner, Ref<Person>);
    CAROB_COMPUTED(isAdult, bool) { return age() >= 18; }
    CAROB_METHOD(void, greet, ()) {}
};

} // namespace school

namespace {

class Student : public school::Serial, public school::Person {
    CAROB_CLASS(Student, Person)
public:
    CAROB_PROPERTY(grades, std::vector<int>) = { 90, 85 };
    String note = "private";
};

[[gnu::noinline]] void stopInDebugger() {}

} // namespace

int main() {
    using school::Person;

    const String shortText = "Carob";
    const String longText = "清华 \"quoted\"\n";
    const MutableString editable("a mutable text");
    const Date date = Date::parseISO8601("2024-02-29T12:30:00.5Z");
    const Id nil;
    const Id cls = Class::of<Person>();
    [[maybe_unused]] const Selector selector = "greet";
    const Value range(Range{1, 2});

    const Array numbers{-5, 7U, 2.5, 0.25F, true, 1e300, INT64_MIN, Decimal::parse("-12.34")};

    const Array values{Null(),
                       Set(),
                       Data("ab"),
                       URL("https://example.org/a"),
                       UUID::parse("12345678-1234-1234-1234-ABCDEF012345"),
                       IndexSet{1, 4, 5},
                       IndexPath{3, 1}};

    const MutableDictionary table{{"a", 1}, {"b", OrderedSet{2}}, {"c", CountedSet{"x", "x"}}};
    table.remove("a");

    const Array measures{Locale("de_DE"), Measurement(2.5, UnitLength::meters), DateInterval(date, date)};

    const MutableArray cycle;
    cycle.append(cycle);

    const auto person = make<Person>();
    const auto student = make<Student>();
    person->partner = student;
    student->partner = person;
    const Subscription hook = hookBefore(student, "greet", [](Invocation&) {});

    const Weak<Person> weak = person;
    const Weak<Person> expired = make<Person>();

    const Id built = ClassBuilder("Point", Class::of<Object>())
                         .addProperty<double>("x", 1.5)
                         .registerClass()
                         .instantiate();

    [[maybe_unused]] const std::uintptr_t garbage = 4096;

    stopInDebugger();
    cycle.clear();
    student->partner = nullptr;
}
