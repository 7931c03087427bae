set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# One compiler a core, or fewer where that would leave each less than 1.5 GB.
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
cmake_host_system_information(RESULT memory_mib QUERY TOTAL_PHYSICAL_MEMORY)
file(GLOB container_limits /sys/fs/cgroup/memory.max /sys/fs/cgroup/memory/memory.limit_in_bytes)
foreach(limit IN LISTS container_limits)
  file(STRINGS ${limit} container_bytes REGEX "^[0-9]+$")
  if(container_bytes)
    math(EXPR container_mib "${container_bytes} >> 20")
    if(container_mib LESS memory_mib)
      set(memory_mib ${container_mib})
    endif()
  endif()
endforeach()
math(EXPR mib_a_core "${memory_mib} / ${cores}")
math(EXPR compilers "${memory_mib} / 1500")
if(compilers GREATER cores)
  set(compilers ${cores})
elseif(compilers EQUAL 0)
  set(compilers 1)
endif()
set_property(GLOBAL PROPERTY JOB_POOLS compilers=${compilers})
set(CMAKE_JOB_POOL_COMPILE compilers)

# Designated initializers leave members out on purpose.
add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # When optimizing, g++ 12 gives these for correct uses of std::optional and std::string.
  add_compile_options(-Wno-maybe-uninitialized -Wno-restrict)
  # Where memory allows, g++ collects its own garbage less often. That saves a sixth of its time,
  # and gives the same code. The largest unit then takes 3.1 GB.
  if(mib_a_core GREATER 3800)
    add_compile_options(--param=ggc-min-heapsize=1048576)
  endif()
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    # It would copy rows and short texts with `rep movs`, which is slower to start than memcpy.
    add_compile_options($<$<CONFIG:Release>:-mstringop-strategy=libcall>)
    # For base/prefetch.hpp. The oldest 64-bit processors that lack the instruction ignore it.
    add_compile_options($<$<CONFIG:Release>:-mprfchw>)
  endif()
else()
  # Clang gives it for libstdc++ 12's own stable_sort.
  add_compile_options(-Wno-deprecated-declarations)
endif()
if(HOLDFAST_WERROR)
  add_compile_options(-Werror)
endif()

if(HOLDFAST_SANITIZE)
  add_compile_options(-fsanitize=${HOLDFAST_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${HOLDFAST_SANITIZE})
else()
  add_compile_options(-fstack-protector-strong)
endif()

find_program(CCACHE ccache)
if(CCACHE)
  # Relative paths let checkouts and build folders share one cache.
  set(CMAKE_CXX_COMPILER_LAUNCHER
    env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${CCACHE})
endif()

find_program(MOLD mold)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND HOLDFAST_SANITIZE)
  # The default linker is slow on instrumented programs, and there are many.
  add_link_options(-fuse-ld=lld)
elseif(MOLD)
  add_link_options(-fuse-ld=mold)
endif()
