#pragma once

/// \file
/// The model and the data of the archive, property list and JSON workloads.

#include <carob/Foundation/Object.h>

#include <cstddef>
#include <string>
#include <vector>

namespace bench {

inline constexpr std::size_t studentCount = 100'000;
inline constexpr std::size_t schoolCount = 100;

class School : public carob::Object {
    CAROB_CLASS(School, carob::Object)
public:
    CAROB_PROPERTY(name, std::string);
    CAROB_PROPERTY(city, std::string);
};

class Student : public carob::Object {
    CAROB_CLASS(Student, carob::Object)
public:
    CAROB_PROPERTY(name, std::string);
    CAROB_PROPERTY(age, int);
    CAROB_PROPERTY(gpa, double);
    CAROB_PROPERTY(active, bool);
    CAROB_PROPERTY(tags, std::vector<std::string>);
    CAROB_PROPERTY(school, carob::Ref<School>);
};

using Students = std::vector<carob::Ref<Student>>;

/// Returns `count` students, which share `schoolCount` School objects.
inline Students makeStudents(std::size_t count = studentCount) {
    std::vector<carob::Ref<School>> schools(schoolCount);
    for (std::size_t i = 0; i < schoolCount; ++i) {
        schools[i] = carob::make<School>();
        schools[i]->name = "school-" + std::to_string(i);
        schools[i]->city = "city-" + std::to_string(i % 20);
    }
    Students students;
    for (std::size_t i = 0; i < count; ++i) {
        const auto& student = students.emplace_back(carob::make<Student>());
        student->name = "student-" + std::to_string(i);
        student->age = static_cast<int>(18 + i % 50);
        student->gpa = static_cast<double>(i * 37 % 401) / 100.0;
        student->active = i % 3 != 0;
        for (std::size_t j = 0; j < 3; ++j)
            student->tags.append("tag-" + std::to_string((i / (j + 1) + 17 * j) % 50));
        student->school = schools[i % schoolCount];
    }
    return students;
}

/// Returns whether both lists contain equal values. It ignores object identity.
inline bool sameStudents(const Students& some, const Students& others) {
    if (some.size() != others.size())
        return false;
    for (std::size_t i = 0; i < some.size(); ++i) {
        const Student& a = *some[i];
        const Student& b = *others[i];
        if (a.name() != b.name() || a.age() != b.age() || a.gpa() != b.gpa() || a.active() != b.active() ||
            a.tags() != b.tags() || a.school()->name() != b.school()->name() ||
            a.school()->city() != b.school()->city())
            return false;
    }
    return true;
}

} // namespace bench
