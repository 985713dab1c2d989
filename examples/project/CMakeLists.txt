cmake_minimum_required(VERSION 3.20)
project(forces LANGUAGES C)

find_package(adcc REQUIRED)
add_executable(forces forces.c row.c spring.c)
adcc_differentiate(forces)
