# scripts/packages.txt names the Debian packages that provide these.
find_package(Boost 1.81 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(simdjson REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)

# Debian's cctz comes with neither a CMake package nor a pkg-config file.
find_path(CCTZ_INCLUDE_DIR cctz/time_zone.h REQUIRED)
find_library(CCTZ_LIBRARY cctz REQUIRED)
add_library(cctz::cctz UNKNOWN IMPORTED GLOBAL)
set_target_properties(cctz::cctz PROPERTIES IMPORTED_LOCATION ${CCTZ_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${CCTZ_INCLUDE_DIR})

# weir_find(NAME MODULE...) makes the target PkgConfig::NAME.
macro(weir_find name)
  pkg_check_modules(${name} REQUIRED QUIET IMPORTED_TARGET GLOBAL ${ARGN})
endmacro()

weir_find(weir_text libpcre2-8 libpcre2-32 libutf8proc libcrypto)
weir_find(weir_geometry geos>=3.11)
weir_find(weir_compression zlib liblzma libzstd)
weir_find(weir_formats expat libcurl)

# The rest are for apps/, which a Python wheel leaves out.
if(SKBUILD)
  return()
endif()
weir_find(weir_tls libssl libcrypto)
weir_find(weir_broker libnats libmosquitto)
weir_find(weir_database sqlite3)
