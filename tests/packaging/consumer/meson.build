# A user's project. -Dmethod says how it gets tracelet.
project('app', 'cpp', default_options: ['cpp_std=c++20'])

if get_option('method') == 'meson'
  subproject('tracelet')
  executable('app', 'app.cpp', dependencies: dependency('tracelet'))
  executable('compiled', 'app.cpp', dependencies: dependency('tracelet-compiled'),
             build_by_default: false)
  add_languages('c', native: false)
  executable('first', 'first.c', dependencies: dependency('tracelet-c'), build_by_default: false)
else
  tracelet = import('cmake').subproject('tracelet')
  executable('app', 'app.cpp', dependencies: tracelet.dependency('tracelet'))
endif
