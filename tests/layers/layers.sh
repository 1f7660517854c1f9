#!/usr/bin/env bash
# layers.sh CMAKE MODULES: an upward include fails the build, and a loop cannot be declared.
set -euo pipefail
cmake=$1
modules=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

mkdir low high
echo 'int low();' >low/low.h
echo 'int high();' >high/high.h
echo '#include "low/low.h"' | tee low/low.cpp >high/high.cpp

build() {
    cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.25)
project(layers CXX)
include("$modules/Layers.cmake")
include("$modules/Unity.cmake")
include_directories(.)
add_library(gpucompat_internal INTERFACE)
add_library(gpucompat_warnings INTERFACE)
add_library(gpucompat_common_headers OBJECT low/low.cpp)
target_precompile_headers(gpucompat_common_headers PRIVATE <cstddef>)
gpucompat_folder(low $1)
gpucompat_folder(high USES low)
END
    "$cmake" -B build >log 2>&1 && "$cmake" --build build >log 2>&1
}

refused() {
    if build "$1" || ! grep -qF "$2" log; then
        cat log
        echo "expected a failure with: $2"
        exit 1
    fi
}

build "" || { cat log && exit 1; }
echo '#include "high/high.h"' >>low/low.h
refused "" "src/low/low.h includes high/high.h"
echo '#include "../high/high.h"' >low/low.h
refused "" "src/low/low.h includes ../high/high.h"
refused "USES high" "src/low cannot use high"
