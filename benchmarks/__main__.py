"""python -m benchmarks [PART ...] [--nist FOLDER]"""

import argparse

from benchmarks import accuracy, calls, fits, large_data, memory, workloads

PARTS = {
    "fits": lambda: fits.run(workloads.TARGETS),
    "shapes": lambda: fits.run(workloads.SHAPES),
    "interface": calls.interface,
    "inference": calls.inference,
    "plots": calls.plots,
    "dask": large_data.run,
    "memory": memory.run,
    "import": memory.imports,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Measure rlike beside its peers.")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default, fits")
    parser.add_argument("--nist", help="the folder of NIST's .dat files, to measure accuracy")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()!r}")
    for part in arguments.parts or ([] if arguments.nist else ["fits"]):
        PARTS[part]()
    if arguments.nist:
        accuracy.run(arguments.nist)
