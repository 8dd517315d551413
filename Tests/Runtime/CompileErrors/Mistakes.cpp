// Each #ifdef block holds one kind of mistake, and its `expect:` comments give the errors that the compiler
// must report. With no block selected, the file compiles.
#include <carob/Runtime.h>

using namespace carob;

class Base : public Root {
    CAROB_CLASS(Base, Root)
public:
    CAROB_PROPERTY(fixed, int, ReadOnly);
    CAROB_PROPERTY(shared, std::vector<int>, Atomic);
};

// A change to the copy that an Atomic property returns would be lost, so it does not compile.
static_assert(std::is_const_v<decltype(std::declval<Base&>().shared())>);

#ifdef UnsupportedPropertyType // expect: the type of 'handle' cannot be a property's; specialise
struct Opaque {};
class Holder : public Base {
    CAROB_CLASS(Holder, Base)
    CAROB_PROPERTY(handle, std::vector<Opaque>);
};
#endif

#ifdef PropertyWithoutClass // expect: the class that declares 'age' needs CAROB_CLASS
class Forgetful : public Base {
    CAROB_PROPERTY(age, int);
};
#endif

#ifdef MakeWithoutClass // expect: make<T> needs CAROB_CLASS in T
class Undeclared : public Base {};
auto undeclared = make<Undeclared>();
#endif

#ifdef SkippedBase // expect: must be the class's direct base
class Middle : public Base {
    CAROB_CLASS(Middle, Base)
};
class Leaf : public Middle {
    CAROB_CLASS(Leaf, Base)
};
#endif

#ifdef NewInsteadOfMake // expect: deleted
auto* object = new Base;
#endif

#ifdef IdAsBool // expect: bool
bool isSet(const Id& object) {
    return static_cast<bool>(object);
}
#endif

#ifdef WriteToReadOnly // expect: this property is ReadOnly
void write(Base& base) {
    base.fixed = 1;
}
#endif

#ifdef EditAtomic // expect: an Atomic property cannot be edited in place
void edit(Base& base) {
    base.shared.append(1);
}
#endif

#ifdef CopyProperty
class Copied : public Base {
    CAROB_CLASS(Copied, Base)
public:
    CAROB_PROPERTY(age, int);
    CAROB_PROPERTY(constant, int);
    CAROB_PROPERTY(moved, std::string);
    CAROB_PROPERTY(captured, int, Atomic);
    CAROB_PROPERTY(paired, std::vector<int>);
    CAROB_PROPERTY(braced, std::vector<Id>);
    CAROB_PROPERTY(own, int, Dynamic);
    CAROB_COMPUTED(computed, int) {
        auto copy = own; // expect: write own()
        return copy;
    }
};
void copyProperties(Copied& object, const Copied& constObject) {
    auto age = object.age;                        // expect: write age()
    auto constant = constObject.constant;         // expect: write constant()
    auto moved = std::move(object.moved);         // expect: write moved()
    auto closure = [value = object.captured] {};  // expect: write captured()
    auto pair = std::make_pair(object.paired, 1); // expect: write paired()
    auto braced{object.braced};                   // expect: write braced()
    auto computed = std::move(object.computed);   // expect: write computed()
}
#endif

#ifdef MemberWithoutOwner
class Detached : public Base {
    CAROB_CLASS(Detached, Base)
public:
    CAROB_PROPERTY(age, int);
    CAROB_COMPUTED(computed, int) { return 0; }
    CAROB_METHOD(void, run, ()) {}
};
decltype(Detached::age) age = 1;       // expect: CarobTag_age
decltype(Detached::computed) computed; // expect: CarobTag_computed
decltype(Detached::run) run;           // expect: CarobTag_run
#endif

#ifdef UpdateAtomic
class Counter : public Base {
    CAROB_CLASS(Counter, Base)
public:
    CAROB_PROPERTY(incremented, int, Atomic);
    CAROB_PROPERTY(decremented, int, Atomic, Dynamic);
    CAROB_PROPERTY(appended, std::string, Atomic);
    CAROB_COMPUTED(computed, int, Atomic) { return 0; }
};
void updateProperties(Counter& counter) {
    ++counter.incremented;   // expect: 'incremented' is Atomic
    counter.decremented--;   // expect: 'decremented' is Atomic
    counter.appended += "x"; // expect: 'appended' is Atomic
    counter.computed |= 1;   // expect: 'computed' is Atomic
}
#endif

#ifdef WrongArgumentCount // expect: a selector has one colon for each argument
void sendBadly(Base& base) {
    send<"greet">(base, 1);
}
#endif

#ifdef NotAnAttribute // expect: this is not an attribute
class Confused : public Base {
    CAROB_CLASS(Confused, Base)
    CAROB_PROPERTY(age, int, double);
};
#endif

#ifdef ValueMemberOnProperty // maximum lines: 50
class Tagged : public Base {
    CAROB_CLASS(Tagged, Base)
public:
    CAROB_PROPERTY(name, std::string);
    CAROB_PROPERTY(tags, std::vector<std::string>);
    CAROB_COMPUTED(title, std::string) { return {}; }
};
void useProperties(Tagged& model) {
    model.name.size();         // expect: write property().size(
    model.title.empty();       // expect: write property().empty(
    model.tags.push_back("a"); // expect: write property.append(element)
    model.tags[0] = "a";       // expect: property.replace(index, value) to write
    model.tags.resize(2);      // expect: write property.modify(
    model.name.append("a");    // expect: write property += text
}
#endif

#ifdef BadOverride // maximum lines: 70
class Service : public Base {
    CAROB_CLASS(Service, Base)
public:
    CAROB_METHOD(int, fetch, (int key)) { return key; }
    CAROB_METHOD(int, store, (int key)) { return key; }
};
class Mock : public Service {
    CAROB_CLASS(Mock, Service)
public:
    CAROB_METHOD(int, fetch, (int, int), override); // expect: 'fetch' is marked override, but no base class
    CAROB_METHOD(int, store, (double), override);   // expect: 'store' is marked override, but its result or
    CAROB_METHOD(void, setFixed, (int), override);  // expect: 'setFixed' is marked override, but no base
    CAROB_METHOD(void, dealloc, (), final);         // expect: can only be override
};
#endif
