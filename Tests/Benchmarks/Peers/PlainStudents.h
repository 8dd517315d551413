#pragma once

/// \file
/// The students of the archive and JSON workloads, as plain structs.

#include "../Students.h"

#include <algorithm>
#include <map>
#include <memory>

namespace peers {

struct School {
    std::string name;
    std::string city;

    bool operator==(const School&) const = default;
};

struct Student {
    std::string name;
    int age = 0;
    double gpa = 0;
    bool active = false;
    std::vector<std::string> tags;
    std::shared_ptr<School> school;
};

using Students = std::vector<std::shared_ptr<Student>>;

inline Students plainStudents() {
    std::map<std::string, std::shared_ptr<School>> schools;
    Students students;
    for (const auto& model : bench::makeStudents()) {
        std::shared_ptr<School>& school = schools[model->school->name()];
        if (!school)
            school = std::make_shared<School>(School{model->school->name(), model->school->city()});
        students.push_back(std::make_shared<Student>(
            Student{model->name(), model->age(), model->gpa(), model->active(), model->tags(), school}));
    }
    return students;
}

inline bool sameStudents(const Students& some, const Students& others) {
    return std::ranges::equal(some, others, [](const auto& a, const auto& b) {
        return a->name == b->name && a->age == b->age && a->gpa == b->gpa && a->active == b->active &&
               a->tags == b->tags && *a->school == *b->school;
    });
}

} // namespace peers
