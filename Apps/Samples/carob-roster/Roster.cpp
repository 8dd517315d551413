#include "Roster.h"

using namespace carob;

void Roster::checkStudents() const {
    for (std::size_t i = 0; i < students().size(); ++i)
        if (!students()[i])
            throw Error(ErrorCode::nilValue, "a student cannot be null",
                        {.keyPath = "students[" + std::to_string(i) + "]"});
}

Ref<Roster> readRoster(const std::string& path) {
    try {
        const Data bytes = Data::readFile(path);
        const Id contents = readPropertyList(bytes);
        const Dictionary fields =
            contents.is<Dictionary>() ? contents.as<Dictionary>() : Dictionary{{"students", contents}};
        auto roster =
            fields.contains("$archiver") ? unarchive<Roster>(bytes) : fromDictionary<Roster>(fields);
        roster->checkStudents();
        return roster;
    } catch (Error& error) {
        error.setFile(path);
        throw;
    }
}

std::string formatSummary(const Student& student) {
    return escapeControls(student.name() + ", " + std::to_string(student.age()) +
                          (student.school() ? ", " + student.school->name() : ""));
}
