"""The Conan recipe: tracelet's headers. The command is built with CMake."""

import re
from pathlib import Path

from conan import ConanFile  # type: ignore[import]
from conan.tools.build import check_min_cppstd  # type: ignore[import]
from conan.tools.files import copy  # type: ignore[import]


class Tracelet(ConanFile):  # type: ignore[misc]
    name = "tracelet"
    description = "Header-only C++20 tracing library"
    license = "MIT"
    package_type = "header-library"
    settings = "os", "compiler"
    options = {"with_zlib": [True, False]}
    default_options = {"with_zlib": True}
    exports_sources = "include/*", "LICENSE"
    no_copy_source = True

    def set_version(self) -> None:
        settings = Path(self.recipe_folder, "include/tracelet/base/settings.hpp")
        [self.version] = re.findall(r'define TRACELET_VERSION "(.*)"', settings.read_text("utf-8"))

    def has_zlib(self) -> bool:
        return bool(getattr(self.options, "with_zlib"))

    def requirements(self) -> None:
        if self.has_zlib():
            self.requires("zlib/[>=1.2.11 <2]", transitive_headers=True, transitive_libs=True)

    def validate(self) -> None:
        check_min_cppstd(self, 20)

    def package_id(self) -> None:
        self.info.clear()

    def package(self) -> None:
        # The reading library's headers would declare what this package does not hold.
        copy(self, "include/*", self.source_folder, self.package_folder,
             excludes="include/tracelet/analysis/*")
        copy(self, "LICENSE", self.source_folder, Path(self.package_folder, "licenses"))

    def package_info(self) -> None:
        self.cpp_info.bindirs = []
        self.cpp_info.libdirs = []
        if self.has_zlib():
            self.cpp_info.defines = ["TRACELET_ZLIB"]
        if getattr(self.settings, "os") == "Linux":
            self.cpp_info.system_libs = ["pthread"]
        if getattr(self.settings, "compiler") == "msvc":
            self.cpp_info.cxxflags = ["/Zc:preprocessor"]
