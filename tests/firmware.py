"""Building exported code, and running it on this machine or on an emulated Cortex-M4."""

import ctypes
import runpy
import shutil
import subprocess

import numpy as np
import pytest

STRICT = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Wdouble-promotion", "-Werror"]
CORTEX_M4 = ["-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16"]
# The vector table, and a reset handler that switches the floating-point unit on.
START_UP = """
void _start(void);
static void reset(void) { *(volatile unsigned *)0xE000ED88 |= 0xF << 20; __asm__("dsb; isb"); _start(); }
__attribute__((section(".vectors"))) void *const vectors[] = {(void *)0x20010000, reset};
"""


def needs(program, packages):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}, from Debian's {packages}")


needs_gcc = needs("gcc", "gcc")
needs_arm_gcc = needs("arm-none-eabi-gcc", "gcc-arm-none-eabi and libnewlib-arm-none-eabi")


def run(*words, status=0):
    done = subprocess.run([str(word) for word in words], capture_output=True, text=True, timeout=120)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def through_c(file, inputs, outputs, flags=("-O2",)):
    """The outputs of an exported C file for inputs of the shape (steps, robots, inputs)."""
    library = file.with_name(f"{file.stem}{''.join(flags)}.so")
    run("gcc", *STRICT, *flags, "-shared", "-fPIC", file, "-lm", "-o", library)
    code = ctypes.CDLL(str(library))
    reset, step = code[f"{file.stem}_reset"], code[f"{file.stem}_step"]
    states = [ctypes.create_string_buffer(b"\x7f" * 2**17) for _ in inputs[0]]  # not zero, so reset must work
    found = np.empty((*inputs.shape[:2], outputs), np.float32)
    for state in states:
        reset(state)
    for readings, answers in zip(np.ascontiguousarray(inputs, np.float32), found, strict=True):
        for state, reading, answer in zip(states, readings, answers, strict=True):
            step(state, reading.ctypes, answer.ctypes)
    return found


def through_python(file, inputs):
    brain = runpy.run_path(str(file))["Brain"]
    brains = [brain() for _ in inputs[0]]
    return np.array([[x.step(row) for x, row in zip(brains, rows, strict=True)] for rows in inputs])


def on_cortex_m4(folder, *sources):
    """What a program prints on QEMU's Cortex-M4 board."""
    start_up, image = folder / "start_up.c", folder / "image.elf"
    start_up.write_text(START_UP)
    linking = "--specs=rdimon.specs", "-Wl,--section-start=.vectors=0"
    run("arm-none-eabi-gcc", *CORTEX_M4, "-O2", *linking, start_up, *sources, "-lm", "-o", image)
    return run(
        "qemu-system-arm",
        "-M",
        "mps2-an386",
        "-nodefaults",
        "-display",
        "none",
        "-semihosting",
        "-kernel",
        image,
    )
