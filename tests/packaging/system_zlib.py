"""A Conan package that only links the machine's own zlib."""

from conan import ConanFile


class SystemZlib(ConanFile):
    name = "zlib"
    version = "1.2.13"

    def package_info(self):
        self.cpp_info.includedirs = []
        self.cpp_info.libdirs = []
        self.cpp_info.system_libs = ["z"]
