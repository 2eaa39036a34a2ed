# libpleat, and what rests on it: the plug-in for clang and the compiler drivers.

# Links as a guest in someone else's process: with the shared libstdc++ and libLLVM.
function(pleat_link_as_guest target)
  set_property(TARGET ${target} PROPERTY LINK_OPTIONS -fuse-ld=lld -Wl,--gc-sections,-z,defs ${ARGN})
endfunction()

# It takes the objects of the commands' libraries, but not the static LLVM that those link.
get_property(parts GLOBAL PROPERTY PLEAT_LIBRARIES)
list(REMOVE_ITEM parts pleat-prove pleat-describe pleat-validate pleat-simulate pleat-testing)
list(TRANSFORM parts REPLACE "(.+)" "$<TARGET_OBJECTS:\\1>")
file(GLOB library_sources CONFIGURE_DEPENDS src/library/*.cpp)
add_library(libpleat SHARED ${library_sources} ${parts})
set_target_properties(libpleat PROPERTIES OUTPUT_NAME pleat EXPORT_NAME pleat VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_include_directories(libpleat PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_compile_features(libpleat INTERFACE cxx_std_17)
target_link_libraries(libpleat PRIVATE $<BUILD_INTERFACE:LLVM>)
pleat_link_as_guest(libpleat -Wl,-Bsymbolic,--version-script=${PROJECT_SOURCE_DIR}/src/library/exports.map
  -Wl,--wrap=__assert_fail,--wrap=_ZN4llvm25llvm_unreachable_internalEPKcS1_j)
set_target_properties(libpleat PROPERTIES LINK_DEPENDS ${PROJECT_SOURCE_DIR}/src/library/exports.map)
add_dependencies(libpleat pleat-target)
add_library(Pleat::pleat ALIAS libpleat)

# For users of pleat/llvm.h.
get_target_property(llvm_library LLVM LOCATION)
add_library(libpleat-llvm INTERFACE)
set_target_properties(libpleat-llvm PROPERTIES EXPORT_NAME llvm)
target_include_directories(libpleat-llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(libpleat-llvm INTERFACE libpleat ${llvm_library})
add_library(Pleat::llvm ALIAS libpleat-llvm)

add_library(pleat-clang MODULE tools/clang_plugin.cpp)
set_target_properties(pleat-clang PROPERTIES PREFIX "" INSTALL_RPATH $ORIGIN)
target_compile_definitions(pleat-clang PRIVATE PLEAT_VERSION="${PROJECT_VERSION}")
target_link_libraries(pleat-clang PRIVATE Pleat::llvm)
pleat_link_as_guest(pleat-clang)

add_executable(pleat-cc tools/pleat-cc.cpp)
target_compile_definitions(pleat-cc PRIVATE PLEAT_CLANG="${LLVM_TOOLS_BINARY_DIR}/clang")
target_link_options(pleat-cc PRIVATE -static -Wno-unused-command-line-argument)
target_link_libraries(pleat-cc PRIVATE LLVMSupport)
# ccache knows a compiler by its file's time, which must so change whenever Pleat does.
set_target_properties(pleat-cc PROPERTIES LINK_DEPENDS $<TARGET_FILE:pleat-clang>)
add_dependencies(pleat-cc pleat-clang)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
file(CREATE_LINK pleat-cc ${PROJECT_BINARY_DIR}/bin/pleat-c++ SYMBOLIC)
configure_file(tools/pleat-rust-linker bin/pleat-rust-linker COPYONLY)
