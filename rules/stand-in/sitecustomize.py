"""PyTorch's extension builder refuses any CUDA but its own. Here it is taken to be built for the stand-in's."""

import importlib.machinery
import importlib.util
import os
import subprocess
import sys

HERE = os.path.dirname(__file__)


def adopt_stand_in(run_module):
    def run(module):
        import torch

        if torch.version.hip or "CUDACXX" not in os.environ:
            return run_module(module)
        banner = subprocess.check_output([os.environ["CUDACXX"], "--version"], universal_newlines=True)
        release = banner.split("release ")[1].split(",")[0]
        if torch.version.cuda is None:
            for name in "CPPFLAGS", "NVCC_APPEND_FLAGS":
                os.environ[name] = os.environ.get(name, "") + " -DC10_CUDA_NO_CMAKE_CONFIGURE_FILE"
        torch.version.cuda = release
        # A build that finds no GPU may leave its GPU code out, or not know what to compile it for.
        torch.cuda.is_available = lambda: True
        torch.cuda.device_count = lambda: 1
        torch.cuda.get_device_capability = lambda device=None: (8, 0)
        torch.cuda.get_arch_list = lambda: ["sm_80"]
        run_module(module)
        module.CUDA_HOME = os.environ["CUDA_HOME"]

    return run


class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        spec = importlib.machinery.PathFinder.find_spec(name, path) if name == "torch.utils.cpp_extension" else None
        if spec:
            spec.loader.exec_module = adopt_stand_in(spec.loader.exec_module)
        return spec


sys.meta_path.insert(0, Finder)

hidden = importlib.machinery.PathFinder.find_spec("sitecustomize", [folder for folder in sys.path if folder != HERE])
if hidden:
    hidden.loader.exec_module(importlib.util.module_from_spec(hidden))
