"""AMD machine code from Mesa's RADV driver, which compiles for a named chip without one."""

import json
import os
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# Debian 12's own Mesa does not count vector instructions.
SUITE = "bookworm-backports"
PACKAGES = ("mesa-vulkan-drivers", "libdrm2", "libdrm-amdgpu1")

Statistics = dict[str, int]


def unpack(folder: Path) -> None:
    """Takes the driver from the machine's Debian mirror, and changes nothing outside the folder."""
    (folder / "lists/partial").mkdir(parents=True, exist_ok=True)
    mirror = subprocess.run(
        ["apt-get", "indextargets", "--format=$(REPO_URI)", "Codename: bookworm"],
        capture_output=True, text=True, check=True).stdout.split()[0]
    (folder / "sources").write_text(f"deb {mirror} {SUITE} main\n")
    apt = ["apt-get", "-qq", f"-oDir::Etc::SourceList={folder}/sources",
           "-oDir::Etc::SourceParts=-", f"-oDir::State::Lists={folder}/lists",
           f"-oDir::Cache={folder}"]
    subprocess.run([*apt, "update"], check=True)
    subprocess.run([*apt, "download", *(f"{name}/{SUITE}" for name in PACKAGES)], cwd=folder,
                   check=True)
    for package in folder.glob("*.deb"):
        subprocess.run(["dpkg-deb", "--extract", package, folder], check=True)


def environment(folder: Path, chip: str) -> dict[str, str]:
    manifest = folder / "driver.json"
    if not manifest.exists():
        unpack(folder)
        driver = next(folder.rglob("libvulkan_radeon.so"))
        manifest.write_text(json.dumps({"file_format_version": "1.0.1", "ICD": {
            "library_path": str(driver), "api_version": "1.3.0"}}))
    libraries = Path(json.loads(manifest.read_text())["ICD"]["library_path"]).parent
    return os.environ | {"VK_ICD_FILENAMES": str(manifest), "LD_LIBRARY_PATH": str(libraries),
                         "RADV_FORCE_FAMILY": chip, "MESA_SHADER_CACHE_DISABLE": "true",
                         "NODEVICE_SELECT": "1"}


def compile_modules(program: Path, variables: dict[str, str],
                    modules: Sequence[Path]) -> dict[str, Statistics]:
    """By file name, for those that the driver takes. The program is machine_code."""
    def compile_some(first: int) -> list[str]:
        return subprocess.run([program, *modules[first:first + 16]], env=variables, text=True,
                              capture_output=True, check=True).stdout.splitlines()

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        batches = pool.map(compile_some, range(0, len(modules), 16))
        lines = [line for batch in batches for line in batch]
    return {module.name: json.loads(line) for module, line in zip(modules, lines, strict=True)
            if line != "{}"}
