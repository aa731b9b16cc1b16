"""Fit the simulator's free parameters to the paper's figures, and print how near they come.

python -m benchmarks.fit_simulation          # the default corpus against the paper
python -m benchmarks.fit_simulation --fit    # search, starting from the present parameters
"""

import sys
from dataclasses import astuple

import numpy as np
from scipy.optimize import least_squares

from laughviz import Study
from laughviz.base import paper
from laughviz.corpus.simulate import PAPER_CLIPS, Parameters, simulate
from laughviz.stats.ceiling import human_ceiling
from laughviz.stats.composition import composition

# Each figure: the paper's value, and the miss that counts as one unit of error.
TARGETS = {
    "marks": (paper.MARKS, 100),
    "events": (paper.EVENTS, 80),
    "chuckle share of marks": (paper.CHUCKLE_SHARE, 0.02),
    "Krippendorff's alpha": (paper.KRIPPENDORFF_ALPHA, 0.004),
    "onset spread": (paper.ONSET_SPREAD, 0.02),
    "spread ratio": (paper.SPREAD_RATIO, 0.05),
    "contested chuckles": (paper.CONTESTED_CHUCKLES, 0.01),
    "contested laughs": (paper.CONTESTED_LAUGHS, 0.01),
    "onset band": (paper.ONSET_BAND, 0.025),
    "offset band": (paper.OFFSET_BAND, 0.025),
    "human frame F1": (paper.HUMAN_FRAME_F1, 0.05),
}


def measure(model: Parameters, clips: int, seed: int) -> np.ndarray:
    study = Study(simulate(clips=clips, seed=seed, model=model).corpus)
    contested = study.contested_rate_by("intensity")
    return np.array(
        [
            len(study.selection.marks) * PAPER_CLIPS / clips,
            len(study.events) * PAPER_CLIPS / clips,
            composition(study.events).attributes["intensity"]["Chuckle"].mark_share,
            study.krippendorff_alpha.value,
            study.spread.onset,
            study.spread.ratio.value,
            contested["Chuckle"].value,
            contested["Laughter"].value,
            study.bands.onset.half_width,
            study.bands.offset.half_width,
            human_ceiling(study.selection).frame_f1,
        ]
    )


def fit() -> Parameters:
    wanted, unit = np.array(list(TARGETS.values())).T
    start = np.array(astuple(Parameters()))

    def errors(factors: np.ndarray) -> np.ndarray:
        # A large corpus on another seed, so that the fit is to the model and not to one draw.
        figures = measure(Parameters(*start * factors), clips=10 * PAPER_CLIPS, seed=1)
        return np.append((figures - wanted) / unit, factors - 1)

    best = least_squares(errors, np.ones(len(start)), bounds=(0.1, 3), diff_step=0.1, max_nfev=12)
    return Parameters(*(start * best.x).round(3).tolist())


if __name__ == "__main__":
    model = fit() if "--fit" in sys.argv else Parameters()
    print(model)
    for (name, (published, _)), figure in zip(
        TARGETS.items(), measure(model, PAPER_CLIPS, seed=0), strict=True
    ):
        print(f"{name:22} simulated {figure:9.3f}   paper {published:9.3f}")
