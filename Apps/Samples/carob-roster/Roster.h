#pragma once

#include <carob/carob.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

// JSON mapping, archiving, observing and undo need no code beyond these declarations.

class School : public carob::Object {
    CAROB_CLASS(School, carob::Object)
public:
    CAROB_PROPERTY(name, std::string);
};

class Student : public carob::Object {
    CAROB_CLASS(Student, carob::Object)
public:
    CAROB_PROPERTY(name, std::string, carob::Required);
    CAROB_PROPERTY(age, int) = 18;
    CAROB_PROPERTY(email, std::optional<std::string>, carob::Key<"contact.email", "email">);
    CAROB_PROPERTY(tags, std::vector<std::string>);
    CAROB_PROPERTY(scores, std::map<std::string, double>);
    CAROB_PROPERTY(school, carob::Ref<School>);
};

using Students = std::vector<carob::Ref<Student>>;

class Roster : public carob::Object {
    CAROB_CLASS(Roster, carob::Object)
public:
    CAROB_PROPERTY(students, Students, carob::Required);

    /// Throws if a student is null.
    void checkStudents() const;
    CAROB_METHOD(void, awakeAfterDecoding, ()) { checkStudents(); }
};

/// Reads a roster's archive, or JSON that is a list of students or an object with `students`.
carob::Ref<Roster> readRoster(const std::string& path);

/// Formats one line, such as `李四, 23, Tsinghua`.
std::string formatSummary(const Student& student);

/// Demonstrates each layer on `roster`, and saves it at `outputPath` or in a new temporary directory.
void runTour(const carob::Ref<Roster>& roster, const std::optional<std::string>& outputPath);

/// Edits the document at `path` with the commands from standard input. Returns the exit status.
int runPrompt(const std::string& path);
