// Each mistake gives one error, which contains the text of the `expect:` comment before it.
#include <carob/Archiving/JSON.h>
#include <carob/Archiving/KeyedArchiver.h>
#include <carob/Archiving/KeyedUnarchiver.h>
#include <carob/Foundation/Object.h>

#include <variant>

using namespace carob;

// expect: the member 'Connection::socket' has an unsupported type
struct Connection {
    int* socket;
};
struct Session {
    std::vector<Session> children;
    std::optional<Connection> connection;
};
auto session = fromJSON<Session>("{}");

// expect: the member 'Flags::isOpen' is a bit-field or a reference
struct Flags {
    bool isOpen : 1;
};
auto flags = toJSON(Flags());

// expect: the member 'Constant::id' is const
struct Constant {
    const int id = 0;
};
auto constant = archive(Constant());

// expect: the member 'Derived::name' has the same name as a member of a base class
struct Base {
    std::string name;
};
struct Derived : Base {
    std::string name;
};
auto derived = unarchive<Derived>(Data());

// expect: the member 'Choice::value' has a variant with two alternatives of the same name
struct Choice {
    std::variant<int, int> value;
};
class Holder : public Object {
    CAROB_CLASS(Holder, Object)
    CAROB_PROPERTY(choice, Choice);
};

// expect: two alternatives of this variant have the same name
auto ambiguous = fromJSON<std::variant<long, long long>>("1");
