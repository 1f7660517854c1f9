def nvcc_release():
    """(12, 4) for CUDA 12.4, or (0, 0) if there is no nvcc."""
    import os, re, shutil, subprocess

    home = os.environ.get("CUDA_HOME") or os.environ.get("CUDA_PATH")
    nvcc = os.path.join(home, "bin", "nvcc") if home else shutil.which("nvcc")
    try:
        text = subprocess.check_output([nvcc or "/usr/local/cuda/bin/nvcc", "--version"]).decode()
    except OSError:
        return (0, 0)
    return tuple(map(int, re.search(r"release (\d+)\.(\d+)", text).groups()))

