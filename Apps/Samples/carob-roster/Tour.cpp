#include "Roster.h"

#include <filesystem>
#include <iostream>

using namespace carob;

class Office : public Object {
    CAROB_CLASS(Office, Object)
public:
    CAROB_PROPERTY(enrolled, std::vector<std::string>);
    CAROB_METHOD(void, didEnroll, (const std::string& name)) { enrolled.append(name); }
};

namespace {

void observeEdits(const Ref<Roster>& roster) {
    const Subscription onCount = observe(roster, "students.@count", [](const Change& change) {
        std::cout << "observed: students.@count " << change.oldValue() << " -> " << change.newValue() << '\n';
    });
    const auto newStudent = make<Student>();
    newStudent->name = "Ada";
    roster->students.append(newStudent);

    const Subscription onAge = observe(newStudent, &Student::age, [](int oldAge, int newAge) {
        std::cout << "observed: Ada's age " << oldAge << " -> " << newAge << '\n';
    });
    const Subscription onSchool = observe(newStudent, "school.name", [](const Change& change) {
        std::cout << "observed: Ada's school.name " << change.oldValue() << " -> " << change.newValue()
                  << '\n';
    });
    newStudent->age += 1;
    newStudent->school = roster->students().front()->school();
}

void notifyDelegates(const Ref<Roster>& roster) {
    RunLoop& loop = RunLoop::current();
    const auto registrar = make<Office>();
    const auto library = make<Office>();
    MulticastDelegate offices;
    {
        const RunLoopThread worker; // Its destructor runs what is queued, then joins.
        offices.add(registrar);
        offices.add(library, worker.loop());
        offices.send<"didEnroll:">(roster->students().back()->name());
        loop.runUntilIdle();
    }
    std::cout << "the registrar, on the main thread, enrolled " << toJSON(registrar->enrolled()) << '\n';
    std::cout << "the library, on a worker thread, enrolled " << toJSON(library->enrolled()) << '\n';
}

std::string createTemporaryPath() {
    const auto directory =
        std::filesystem::temp_directory_path() / ("carob-roster-" + describe(UUID::random()));
    std::filesystem::create_directory(directory);
    return directory / "roster.plist";
}

} // namespace

void runTour(const Ref<Roster>& roster, const std::optional<std::string>& outputPath) {
    std::cout << "loaded " << roster->students().size() << " students\n";
    observeEdits(roster);
    notifyDelegates(roster);

    const std::string path = outputPath ? *outputPath : createTemporaryPath();
    archive(roster).writeFile(path);
    std::cout << "saved " << path << '\n';

    const Ref<Roster> reloaded = readRoster(path);
    if (!isEqualByValue(reloaded, roster))
        throw Error(ErrorCode::conflict, "the archive differs from what was saved", {.file = path});
    std::cout << "reloaded " << reloaded->students().size() << " students, the same as were saved\n";
    for (const Ref<Student>& student : reloaded->students())
        std::cout << "  " << formatSummary(*student) << '\n';
}
