cmake_minimum_required(VERSION 3.22)
project(weir VERSION 0.1.0 DESCRIPTION "A continuous SPARQL rule engine" LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

option(WEIR_TESTS "Build the tests and benchmarks, if their libraries are there" ${PROJECT_IS_TOP_LEVEL})
option(WEIR_WERROR "Treat warnings as errors" OFF)
set(WEIR_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")
set(WEIR_SUITES "${PROJECT_SOURCE_DIR}/../shared" CACHE PATH "The folder with the W3C suites and acceptance cases")

include(cmake/Dependencies.cmake)
include(cmake/Embed.cmake)
include(cmake/Layer.cmake)

add_subdirectory(parser)
add_subdirectory(engine)
if(WEIR_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
