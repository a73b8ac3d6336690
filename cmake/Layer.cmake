# The compiler settings of every target of ours.
function(weir_settings target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF EXPORT_COMPILE_COMMANDS ON)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion
                                           -Wno-missing-field-initializers $<$<CONFIG:Release>:-O2>)
  # g++ 12 sees overlaps in std::string (its bug 105329) and overreads in small_vector that are not there.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-stringop-overread>)
  # g++ would copy small structures with loads wider than the stores that have just filled them, which stalls.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-tree-slp-vectorize>)
  if(WEIR_WERROR)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
  if(WEIR_CHECKED)
    target_compile_options(${target} PRIVATE -DWEIR_CHECKED -UNDEBUG)
  endif()
  if(WEIR_SANITIZE)
    target_compile_options(${target} PRIVATE -fsanitize=${WEIR_SANITIZE} -fno-sanitize-recover=all)
    target_compile_definitions(${target} PRIVATE WEIR_SANITIZED)
    target_link_options(${target} PUBLIC -fsanitize=${WEIR_SANITIZE})
  endif()
endfunction()

# weir_layer(NAME [HOT] [USES layer...] [LIBRARIES target...]) makes the library weir_NAME of the current folder.
# A layer's include path holds a link to its own folder and to those of the layers it uses, and to no other, so an
# include that points the wrong way does not compile. Each event passes through the HOT layers.
function(weir_layer name)
  cmake_parse_arguments(LAYER "HOT" "" "USES;LIBRARIES" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(weir_${name} STATIC ${sources})
  weir_settings(weir_${name})
  if(LAYER_HOT)
    # In a unit as large as a layer, g++ runs out of its allowance for inlining before it has come to every push_back.
    target_compile_options(weir_${name} PRIVATE
      $<$<CXX_COMPILER_ID:GNU>:--param=inline-unit-growth=300 --param=max-inline-insns-auto=40 --param=max-inline-insns-single=150>)
  endif()
  set_target_properties(weir_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
                                                VISIBILITY_INLINES_HIDDEN ON UNITY_BUILD_BATCH_SIZE 0)

  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  set(view ${PROJECT_BINARY_DIR}/layers/${name})
  get_filename_component(parent ${view}/${folder} DIRECTORY)
  file(MAKE_DIRECTORY ${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${view}/${folder} SYMBOLIC)
  target_include_directories(weir_${name} PUBLIC $<BUILD_INTERFACE:${view}>)

  list(TRANSFORM LAYER_USES PREPEND weir_)
  target_link_libraries(weir_${name} PUBLIC ${LAYER_USES} ${LAYER_LIBRARIES})
endfunction()

# weir_shared_library(NAME FILE LAYERS layer...) makes weir::NAME, which other projects link to, as libFILE.so. It
# exports only the part of the public header that those layers define, and asks its users for no other library.
function(weir_shared_library name file)
  cmake_parse_arguments(SHARED "" "" "LAYERS" ${ARGN})
  set(target weir_${name}_shared)
  add_library(${target} SHARED)
  add_library(weir::${name} ALIAS ${target})
  weir_settings(${target})
  foreach(layer IN LISTS SHARED_LAYERS)
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:weir_${layer}>)
    target_link_libraries(${target} PRIVATE weir_${layer})
  endforeach()
  target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL)
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/engine/api/include>)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${file} EXPORT_NAME ${name} VERSION ${PROJECT_VERSION} SOVERSION 0)
endfunction()
