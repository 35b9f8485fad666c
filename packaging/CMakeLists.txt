# What `cmake --install` puts under a prefix, and how CPack makes a Debian package of it.
find_program(GZIP gzip REQUIRED)

# Graphviz keeps its dot plugin in a folder that the loader does not search.
cmake_path(GET GRAPHVIZ_DOT_PLUGIN PARENT_PATH graphviz_plugin_folder)
set_target_properties(twinscope PROPERTIES INSTALL_RPATH ${graphviz_plugin_folder})

# Fills in the @VARIABLES@ of a text file, and installs it compressed.
function(twinscope_install_gzipped source destination)
    cmake_path(GET source FILENAME name)
    configure_file(${source} ${name} @ONLY)
    execute_process(COMMAND ${GZIP} --best --no-name --force ${CMAKE_CURRENT_BINARY_DIR}/${name}
        COMMAND_ERROR_IS_FATAL ANY)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.gz DESTINATION ${destination})
endfunction()

# Whoever builds the package maintains it, and says so as Debian's own tools expect. Otherwise it names the project.
# The format demands an address, and one under .invalid says that there is none.
if(DEFINED ENV{DEBFULLNAME} AND DEFINED ENV{DEBEMAIL})
    set(maintainer "$ENV{DEBFULLNAME} <$ENV{DEBEMAIL}>")
else()
    set(maintainer "The Twinscope project <project@twinscope.invalid>")
endif()
if(NOT CPACK_PACKAGE_CONTACT)
    set(CPACK_PACKAGE_CONTACT ${maintainer})
endif()
set(share ${CMAKE_INSTALL_DATADIR})

install(TARGETS twinscope)
install(TARGETS twinscope-hdf5 DESTINATION libexec)
install(FILES ${PROJECT_SOURCE_DIR}/resources/icons/twinscope.svg DESTINATION ${share}/icons/hicolor/scalable/apps)
install(FILES desktop/twinscope.desktop DESTINATION ${share}/applications)
install(FILES desktop/app.twinscope.Twinscope.metainfo.xml DESTINATION ${share}/metainfo)
install(FILES desktop/twinscope.xml DESTINATION ${share}/mime/packages)
install(FILES shell/twinscope.bash DESTINATION ${share}/bash-completion/completions RENAME twinscope)
install(FILES shell/twinscope.zsh DESTINATION ${share}/zsh/vendor-completions RENAME _twinscope)
install(FILES debian/lintian-overrides DESTINATION ${share}/lintian/overrides RENAME twinscope)
install(FILES debian/copyright DESTINATION ${share}/doc/twinscope)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION ${share}/doc/twinscope)
twinscope_install_gzipped(debian/changelog ${share}/doc/twinscope)
twinscope_install_gzipped(twinscope.1 ${CMAKE_INSTALL_MANDIR}/man1)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME twinscope)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
"Twinscope draws PyTorch, TensorFlow, Keras, TFLite, ONNX and MXNet models in
layers, works out every knowable dimension and says where each unknown one
comes from. It compares two models, explains why names differ, and checks a
model against a checkpoint. It has a window and a command line, and needs no
framework.")
# dpkg-shlibdeps finds the linked libraries. Qt loads the rest while the program runs.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "qt6-qpa-plugins, libqt6svg6, fonts-inter")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "qt6-wayland, shared-mime-info, hicolor-icon-theme")
include(CPack)
