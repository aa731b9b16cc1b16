"""Figures published in "When Does a Laugh Begin?", for its corpus SMILE-Disagreement.

They are shown beside live figures, always labelled as the paper's, and are never computed here.
"""

TITLE = (
    "When Does a Laugh Begin? Structured Annotator Disagreement in Temporal Laughter Localization"
)
CORPUS = "SMILE-Disagreement"

CLIPS = 672
MARKS = 4554
EVENTS = 1683
CHUCKLE_SHARE = 0.246
KRIPPENDORFF_ALPHA = 0.757
PRESENCE_UNANIMOUS = 0.772
ONSET_SPREAD = 0.146
OFFSET_SPREAD = 0.253
SPREAD_RATIO = 1.73
CONTESTED_CHUCKLES = 0.77
CONTESTED_LAUGHS = 0.20
HUMAN_FRAME_F1 = 0.681
HUMAN_SWING = 0.246
ONSET_BAND = 0.5
OFFSET_BAND = 0.727
DECAY_RATIO = 1.48
SLOWER_DECAY = 0.68
DECAY_AND_SPREAD = -0.07
LOUDNESS_AUC = 0.727
MODEL_AUC = {"neither": 0.757, "loudness": 0.771, "intensity": 0.831}
ADAPTIVE_BANDS = {"onset": 0.368, "offset": 0.563}
ANNOTATOR_OUT_COVERAGE = {"lowest": 0.86, "highest": 0.92, "mean": 0.895}
BANDS_BY_COMARKERS = {"2": (0.535, 0.712), "3 or more": (0.467, 0.734)}

# The share of trials that each rule ranks rightly, by what was jittered.
RANKING_ACCURACY = {
    "consensus": {"single": 0.697, "multi": 0.804, "soft_iou": 0.800, "full": 0.797},
    "annotator": {"single": 0.679, "multi": 0.776, "soft_iou": 0.774},
    "localizer": {"single": 0.579, "multi": 0.622, "soft_iou": 0.634, "full": 0.626},
}
BAND_TIES = 0.67
BAND_ACCURACY_WHEN_DECIDED = 0.85
SLIVER_FULL_SCORE = 0.159
WORST_TIER_FULL_SCORE = 0.657
BUDGET_ACCURACY = {"1": 0.706, "2": 0.756, "3": 0.774, "all": 0.784}

# Table 5 and section 4.3, as text. Pairs of rates and spreads are chuckles, then full laughs.
SUMMARY = {
    "alpha": f"{KRIPPENDORFF_ALPHA} [0.742, 0.769]",
    "frames": "0.756 to 0.758",
    "alpha at three": "0.757",
    "presence": f"{PRESENCE_UNANIMOUS:.0%}",
    "spread": f"{ONSET_SPREAD} s / {OFFSET_SPREAD} s",
    "wilcoxon": "4.3e-19",
    "ratio": f"{SPREAD_RATIO} [1.54, 1.97]",
    "ratio by matcher": "1.3 to 1.7",
    "ratio by value": "1.54 to 1.81",
    "contested": f"{CONTESTED_CHUCKLES:.0%} / {CONTESTED_LAUGHS:.0%}",
    "gap": "52 to 61 points",
    "gap by value": "74.4% / 19.9% in audience laughter",
    "gap by duration": "gap 44 to 55 points",
    "gap at three": "75.6% / 17.5%",
    "gap by matcher": "77% to 82% / 20% to 25%",
    "gap unanimous": "90.2% / 23.8%",
    "among": "68% / 14%",
    "attribute alpha": "0.344",
    "odds": "8.59",
    "auc": "0.831 / 0.757",
    "offsets": "0.275 s / 0.244 s",
    "offsets by duration": "1.6 to 2.3",
}
