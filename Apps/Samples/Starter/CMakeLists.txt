# Copy this directory to begin an application.
cmake_minimum_required(VERSION 4.4)
project(Starter LANGUAGES CXX)

if(NOT TARGET Carob::Kit)
  find_package(Carob 0.1 REQUIRED)
endif()

add_executable(starter main.cpp)
target_link_libraries(starter PRIVATE Carob::Carob Carob::Kit)
