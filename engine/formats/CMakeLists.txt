find_package(Protobuf REQUIRED)
target_link_libraries(twinscope_engine PRIVATE protobuf::libprotobuf)
