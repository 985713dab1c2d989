option(ADCC_WERROR "Treat warnings as errors" OFF)
option(ADCC_SANITIZE "Build with AddressSanitizer and UBSan" OFF)

find_program(ADCC_CLANG clang HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)
find_program(ADCC_LLVM_LINK llvm-link HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)
set(warnings -Wall -Wextra -Wshadow $<$<BOOL:${ADCC_WERROR}>:-Werror>)

# The C in runtime/, library/ and kernels/ is not part of adcc's own code: it becomes bitcode
# that adcc carries and adds to the programs it differentiates.
foreach(part runtime library kernels)
  file(GLOB sources CONFIGURE_DEPENDS ${part}/*.c)
  file(GLOB headers CONFIGURE_DEPENDS ${part}/*.h)
  set(pieces)
  foreach(source ${sources})
    get_filename_component(stem ${source} NAME_WE)
    add_custom_command(OUTPUT ${part}-${stem}.bc DEPENDS ${source} ${headers} COMMAND_EXPAND_LISTS
      COMMAND ${ADCC_CLANG} -std=c11 ${warnings} -O2 -fPIC -fno-math-errno -fno-vectorize
              -fno-slp-vectorize -fno-unroll-loops -fno-strict-aliasing -fno-ident -emit-llvm
              -c ${source} -o ${part}-${stem}.bc)
    list(APPEND pieces ${part}-${stem}.bc)
  endforeach()
  add_custom_command(OUTPUT ${part}.bc DEPENDS ${pieces}
    COMMAND ${ADCC_LLVM_LINK} ${pieces} -o ${part}.bc)
  list(APPEND bitcode ${CMAKE_CURRENT_BINARY_DIR}/${part}.bc)
endforeach()
set_source_files_properties(prepare/embedded.c PROPERTIES OBJECT_DEPENDS "${bitcode}")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(FILTER sources EXCLUDE REGEX "^(runtime|library|kernels)/")
add_executable(adcc ${sources} ${bitcode})
set_target_properties(adcc PROPERTIES C_STANDARD 11 C_EXTENSIONS OFF
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(adcc PRIVATE .)
target_include_directories(adcc SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_compile_definitions(adcc PRIVATE _GNU_SOURCE ADCC_VERSION="${PROJECT_VERSION}"
  ADCC_BITCODE_DIR="${CMAKE_CURRENT_BINARY_DIR}")
# Assertions stay on in every build: a broken invariant must never become a wrong derivative.
target_compile_options(adcc PRIVATE ${warnings} -UNDEBUG)
find_package(Threads REQUIRED)
target_link_libraries(adcc PRIVATE LLVM Threads::Threads m)
if(ADCC_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(adcc PRIVATE ${sanitizers})
  target_link_options(adcc PRIVATE ${sanitizers})
endif()
