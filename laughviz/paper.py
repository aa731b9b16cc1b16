"""Figures published in "When Does a Laugh Begin?", for its corpus SMILE-Disagreement.

They are shown beside live figures, always labelled as the paper's, and are never computed here.
"""

TITLE = (
    "When Does a Laugh Begin? Structured Annotator Disagreement in Temporal Laughter Localization"
)
CORPUS = "SMILE-Disagreement"

CLIPS = 672
ANNOTATORS = 6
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
