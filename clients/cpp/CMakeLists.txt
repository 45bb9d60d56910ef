cmake_minimum_required(VERSION 3.18)
project(bot CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(PkgConfig REQUIRED)
# pkg_check_modules would ask 16 questions, and each takes a second with Abseil's many libraries.
foreach(kind cflags libs)
  execute_process(COMMAND ${PKG_CONFIG_EXECUTABLE} --${kind} grpc++ protobuf
                  OUTPUT_VARIABLE flags RESULT_VARIABLE failed)
  if(failed)
    message(FATAL_ERROR "pkg-config cannot find grpc++ and protobuf: see README.md")
  endif()
  separate_arguments(grpc_${kind} UNIX_COMMAND "${flags}")
endforeach()
find_program(PROTOC protoc REQUIRED)
find_program(GRPC_PLUGIN grpc_cpp_plugin REQUIRED)

set(schemas ${PROJECT_SOURCE_DIR}/proto/croupier/v1/game.proto
            ${PROJECT_SOURCE_DIR}/proto/croupier/v1/play.proto)
set(stubs croupier/v1/game.pb.cc croupier/v1/play.pb.cc croupier/v1/play.grpc.pb.cc)
list(TRANSFORM stubs PREPEND ${PROJECT_BINARY_DIR}/)
# protoc 3.12 to 3.14 need the flag for `optional`, and later ones ignore it.
add_custom_command(
  OUTPUT ${stubs}
  COMMAND ${PROTOC} -I ${PROJECT_SOURCE_DIR}/proto --cpp_out=. --grpc_out=.
          --plugin=protoc-gen-grpc=${GRPC_PLUGIN} --experimental_allow_proto3_optional ${schemas}
  DEPENDS ${schemas}
  VERBATIM)

add_library(croupier STATIC croupier/client.cc croupier/games.cc croupier/tools.cc ${stubs})
target_include_directories(croupier PUBLIC ${PROJECT_SOURCE_DIR} PRIVATE ${PROJECT_BINARY_DIR})
target_compile_options(croupier PRIVATE ${grpc_cflags})
target_link_libraries(croupier PRIVATE ${grpc_libs})

add_executable(bot bot.cc)
target_compile_options(bot PRIVATE -Wall)
target_link_libraries(bot PRIVATE croupier)

if(EXISTS ${PROJECT_SOURCE_DIR}/conformance)
  add_executable(conformance EXCLUDE_FROM_ALL conformance/main.cc)
  target_include_directories(conformance PRIVATE ${PROJECT_SOURCE_DIR})
endif()
