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
