"""python -m benchmarks [PART ...] [--nist FOLDER]"""

import argparse

from benchmarks import (
    accuracy,
    basics,
    calls,
    categories,
    comparisons,
    curves,
    distributions,
    fits,
    generalised,
    htests,
    instruments,
    joint_tests,
    large_data,
    large_factors,
    memory,
    mixed,
    mixed_agreement,
    mixed_generalised,
    mixed_generalised_agreement,
    plots,
    survival,
    survival_agreement,
    workloads,
)

PARTS = {
    "fits": lambda: fits.run(workloads.TARGETS),
    "shapes": lambda: fits.run(workloads.SHAPES),
    "interface": calls.interface,
    "inference": calls.inference,
    "factors": large_factors.run,
    "glm": generalised.run,
    "lmer": mixed.run,
    "lmer-agreement": mixed_agreement.run,
    "glmer": mixed_generalised.run,
    "glmer-agreement": mixed_generalised_agreement.run,
    "survival": survival.run,
    "survival-agreement": survival_agreement.run,
    "categories": categories.run,
    "nls": curves.run,
    "nls-agreement": curves.agreement,
    "ivreg": instruments.run,
    "means": comparisons.run,
    "joint": joint_tests.run,
    "tests": htests.run,
    "distributions": distributions.run,
    "data": basics.run,
    "plots": plots.run,
    "dask": large_data.run,
    "memory": memory.run,
    "start": memory.start_up,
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
