cmake_minimum_required(VERSION 3.22)
project(own_classifier LANGUAGES CXX)

set(ASSAY_GIT "" CACHE STRING "A git address to build assay from, in place of an installed one")
set(ASSAY_GIT_TAG main CACHE STRING "The tag, branch or commit to take from there")
if(ASSAY_GIT)
  include(FetchContent)
  FetchContent_Declare(assay GIT_REPOSITORY "${ASSAY_GIT}" GIT_TAG "${ASSAY_GIT_TAG}")
  FetchContent_MakeAvailable(assay)
else()
  find_package(assay 0.1 REQUIRED)
endif()

add_executable(my-assay main.cpp)
target_link_libraries(my-assay PRIVATE assay::assay)

add_executable(in-memory in_memory.cpp)
target_link_libraries(in-memory PRIVATE assay::assay)
