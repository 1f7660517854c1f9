#!/usr/bin/env bash
# layers.sh CMAKE MODULES: an upward include fails the build, and a loop cannot be declared.
set -euo pipefail
cmake=$1
modules=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

mkdir -p stage/low stage/high
echo 'int low();' >stage/low/low.h
echo 'int high();' >stage/high/high.h
echo '#include "stage/low/low.h"' | tee stage/low/low.cpp >stage/high/high.cpp

build() {
    cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.25)
project(layers CXX)
include("$modules/Layers.cmake")
include("$modules/Unity.cmake")
include_directories(.)
add_library(gpucompat_internal INTERFACE)
add_library(gpucompat_warnings INTERFACE)
add_library(gpucompat_common_headers OBJECT stage/low/low.cpp)
target_precompile_headers(gpucompat_common_headers PRIVATE <cstddef>)
gpucompat_folder(stage/low $1)
gpucompat_folder(stage/high USES low)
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
echo '#include "stage/high/high.h"' >>stage/low/low.h
refused "" "src/stage/low/low.h includes stage/high/high.h"
echo '#include "../high/high.h"' >stage/low/low.h
refused "" "src/stage/low/low.h includes ../high/high.h"
refused "USES high" "src/stage/low cannot use high"
