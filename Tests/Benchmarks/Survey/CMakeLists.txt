find_package(PkgConfig REQUIRED)
find_package(simdjson REQUIRED)
pkg_check_modules(LIBPLIST REQUIRED IMPORTED_TARGET libplist-2.0)

add_library(survey-support OBJECT Survey.cpp)
target_include_directories(survey-support PUBLIC "${PROJECT_SOURCE_DIR}/Tests")
target_link_libraries(survey-support PUBLIC benchmark::benchmark_main fmt::fmt)
carob_set_warnings(survey-support)

# <Area>Workloads.cpp becomes the program survey-<Area>.
add_custom_target(surveys)
file(GLOB sources CONFIGURE_DEPENDS *Workloads.cpp)
foreach(source IN LISTS sources)
  string(REGEX REPLACE ".*/(.*)Workloads.cpp" "survey-\\1" target "${source}")
  add_executable(${target} "${source}")
  target_link_libraries(${target} PRIVATE survey-support Carob::Carob simdjson::simdjson PkgConfig::LIBPLIST)
  carob_set_warnings(${target})
  add_dependencies(surveys ${target})
endforeach()

find_package(ZLIB REQUIRED)
target_link_libraries(survey-Archive PRIVATE ZLIB::ZLIB)

if(TARGET survey-Kit)
  target_link_libraries(survey-Kit PRIVATE Carob::Kit)
endif()

find_package(ICU REQUIRED COMPONENTS uc i18n)
target_link_libraries(survey-Value PRIVATE ICU::uc ICU::i18n)
