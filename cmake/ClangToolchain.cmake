# Clang 22 with the standard library of the g++ on the PATH. Left alone, clang and its tools may pick an older one.
execute_process(COMMAND g++ -print-libgcc-file-name OUTPUT_VARIABLE libgcc COMMAND_ERROR_IS_FATAL ANY)
cmake_path(GET libgcc PARENT_PATH gccDirectory)
set(CMAKE_CXX_COMPILER clang++-22 "--gcc-install-dir=${gccDirectory}")
