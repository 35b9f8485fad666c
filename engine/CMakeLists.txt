find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
# Newer versions need Abseil, which only their own package file knows. Debian 12's has none.
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
    find_package(Protobuf REQUIRED)
endif()
find_package(leveldb CONFIG REQUIRED)
find_package(Snappy CONFIG REQUIRED)
pkg_check_modules(Graphviz REQUIRED IMPORTED_TARGET libgvc libcgraph)
pkg_check_modules(Libzip REQUIRED IMPORTED_TARGET libzip>=1.7)
pkg_check_modules(Hdf5 REQUIRED IMPORTED_TARGET GLOBAL hdf5>=1.10.7)
find_library(GRAPHVIZ_DOT_PLUGIN NAMES gvplugin_dot_layout PATH_SUFFIXES graphviz REQUIRED)

# The engine links Qt Core alone, so it cannot come to depend on widgets.
add_library(twinscope_engine STATIC)
twinscope_sources(twinscope_engine .)
# Only twinscope-hdf5 uses these sources, so only it links the library.
file(GLOB hdf5_sources CONFIGURE_DEPENDS containers/hdf5/worker/*.cpp)
list(TRANSFORM Hdf5_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE hdf5_includes)
set_source_files_properties(${hdf5_sources} PROPERTIES COMPILE_OPTIONS "${hdf5_includes}")
# A framework's op tables lie in its folder, and are read as :/frameworks/NAME/TABLE.txt.
file(GLOB op_tables CONFIGURE_DEPENDS frameworks/*/*.txt)
qt_add_resources(twinscope_engine op_tables PREFIX / BASE ${CMAKE_CURRENT_SOURCE_DIR} FILES ${op_tables}
    OPTIONS --no-compress)
target_include_directories(twinscope_engine PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(twinscope_engine PUBLIC QT_NO_FOREACH)
target_link_libraries(twinscope_engine
    PUBLIC Qt6::Core Threads::Threads
    PRIVATE protobuf::libprotobuf leveldb::leveldb Snappy::snappy PkgConfig::Libzip
        PkgConfig::Graphviz ${GRAPHVIZ_DOT_PLUGIN})
target_precompile_headers(twinscope_engine PRIVATE
    <QString> <QStringList> <algorithm> <functional> <map> <memory> <optional> <span> <stop_token> <unordered_map>
    <unordered_set> <variant> <vector>)

# FlatBuffers is nearly all headers, so its static form spares start-up a library.
find_library(FLATBUFFERS_LIBRARY NAMES libflatbuffers.a flatbuffers REQUIRED)
target_link_libraries(twinscope_engine PRIVATE ${FLATBUFFERS_LIBRARY})
