# adcc_differentiate(TARGET [FUNCTIONS NAME...] [HEADER FILE] [OPTIONS OPTION...]); see adcc(1).
#
# The target's C and C++ sources move to an object library that clang compiles to bitcode, with the
# target's settings. adcc turns all of that into one object file, which takes their place.
if(CMAKE_VERSION VERSION_LESS 3.20)
  message(FATAL_ERROR "adcc's package needs CMake 3.20 or later")
endif()
cmake_policy(VERSION 3.20)
include("${CMAKE_CURRENT_LIST_DIR}/adccTargets.cmake")
find_program(ADCC_CLANG clang-22 REQUIRED DOC "The clang that makes IR for adcc")

function(adcc_differentiate target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" HEADER "FUNCTIONS;OPTIONS")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "adcc_differentiate: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  get_target_property(folder ${target} SOURCE_DIR)
  get_target_property(type ${target} TYPE)
  if(NOT folder STREQUAL CMAKE_CURRENT_SOURCE_DIR OR type MATCHES "OBJECT|INTERFACE|UTILITY")
    message(FATAL_ERROR "adcc_differentiate: '${target}' must be a program, or a static, shared "
      "or module library, that this folder defines")
  endif()
  list(TRANSFORM arg_FUNCTIONS PREPEND --function=)
  set(options ${arg_FUNCTIONS} ${arg_OPTIONS})
  # Deferred, so that sources and settings may be added after this call.
  cmake_language(EVAL CODE
    "cmake_language(DEFER CALL _adcc_replace_sources [[${target}]] [[${arg_HEADER}]] [[${options}]])")
endfunction()

function(_adcc_add_ir_library target ir sources)
  add_library(${ir} OBJECT ${sources})
  foreach(property COMPILE_DEFINITIONS COMPILE_FEATURES COMPILE_OPTIONS INCLUDE_DIRECTORIES
      LINK_LIBRARIES COMPILE_FLAGS POSITION_INDEPENDENT_CODE VISIBILITY_INLINES_HIDDEN
      C_STANDARD C_EXTENSIONS C_VISIBILITY_PRESET CXX_STANDARD CXX_EXTENSIONS CXX_VISIBILITY_PRESET)
    get_property(value TARGET ${target} PROPERTY ${property})
    if(NOT "${value}" STREQUAL "")
      set_property(TARGET ${ir} PROPERTY ${property} "${value}")
    endif()
  endforeach()
  get_property(prerequisites TARGET ${target} PROPERTY MANUALLY_ADDED_DEPENDENCIES)
  if(prerequisites)
    add_dependencies(${ir} ${prerequisites})
  endif()
  set(launcher "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/emit-ir;${ADCC_CLANG}")
  set_target_properties(${ir} PROPERTIES
    C_COMPILER_LAUNCHER "${launcher}" CXX_COMPILER_LAUNCHER "${launcher}")
  target_compile_options(${ir} BEFORE PRIVATE $<$<CONFIG:Debug>:-O0>)
  target_link_libraries(${ir} PRIVATE adcc::headers)
endfunction()

function(_adcc_replace_sources target header options)
  set(cxx "\\.(C|cc|cpp|cxx)$")
  get_target_property(sources ${target} SOURCES)
  set(kept ${sources})
  list(FILTER kept EXCLUDE REGEX "\\.c$|${cxx}")
  if(kept STREQUAL sources)
    message(FATAL_ERROR "adcc_differentiate: '${target}' has no C or C++ sources")
  endif()
  list(FILTER sources INCLUDE REGEX "\\.(c|h|hh|hpp)$|${cxx}")
  set(ir ${target}.ir)
  _adcc_add_ir_library(${target} ${ir} "${sources}")

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.adcc/$<CONFIG>")
  set(outputs "${folder}/${target}.o")
  if(header)
    list(APPEND outputs "${folder}/${header}")
    list(APPEND options --header "${folder}/${header}")
    target_include_directories(${target} INTERFACE "$<BUILD_INTERFACE:${folder}>")
  endif()
  add_custom_command(OUTPUT ${outputs}
    COMMAND ${CMAKE_COMMAND} -E make_directory "${folder}"
    COMMAND adcc::adcc ${options} $<TARGET_OBJECTS:${ir}> -o "${folder}/${target}.o"
    DEPENDS adcc::adcc ${ir} $<TARGET_OBJECTS:${ir}>
    COMMENT "Differentiating ${target}" COMMAND_EXPAND_LISTS VERBATIM)
  set_property(TARGET ${target} PROPERTY SOURCES ${kept} "${folder}/${target}.o")
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES m)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES m)

  # With its sources gone, the target no longer knows which run-time library it needs.
  list(FILTER sources INCLUDE REGEX "${cxx}")
  if(sources)
    set(language cpp)
  else()
    set(language c)
  endif()
  set(witness "${CMAKE_CURRENT_BINARY_DIR}/${target}.adcc/language.${language}")
  file(CONFIGURE OUTPUT "${witness}" CONTENT "typedef int adcc_language;\n")
  set_property(TARGET ${target} APPEND PROPERTY SOURCES "${witness}")
endfunction()
