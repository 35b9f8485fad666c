# The oldest glibc that the package is to run on.
c_stdlib: [sysroot]
c_stdlib_version: ["2.28"]
