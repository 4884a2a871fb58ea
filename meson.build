# For a Meson project that has tracelet as a subproject. All else is built with CMake.

project('tracelet', 'cpp', license: 'MIT', meson_version: '>=0.63', version: '0.3.0',
        default_options: ['cpp_std=c++20'])

headers = include_directories('include')
zlib = dependency('zlib', required: get_option('zlib'))
needs = [dependency('threads'), zlib]
flags = zlib.found() ? ['-DTRACELET_ZLIB'] : []
if meson.get_compiler('cpp').get_id() == 'msvc'
  flags += '/Zc:preprocessor'
endif

tracelet_dep = declare_dependency(include_directories: headers, compile_args: flags,
                                  dependencies: needs)

# These two are built only if something links them.
engine = static_library('tracelet-engine', 'tools/cmake/engine.cpp', dependencies: tracelet_dep,
                        build_by_default: false)
tracelet_compiled_dep = declare_dependency(dependencies: tracelet_dep, link_with: engine,
                                           compile_args: '-DTRACELET_DECLARATIONS_ONLY')

c_library = static_library('tracelet_c', 'tools/cmake/c_library.cpp', dependencies: tracelet_dep,
                           build_by_default: false)
tracelet_c_dep = declare_dependency(dependencies: tracelet_dep, link_with: c_library)

meson.override_dependency('tracelet', tracelet_dep)
meson.override_dependency('tracelet-compiled', tracelet_compiled_dep)
meson.override_dependency('tracelet-c', tracelet_c_dep)
