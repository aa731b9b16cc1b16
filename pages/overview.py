"""What is in this corpus, and what are its headline figures?"""

from laughviz.sections.headlines import verdict
from laughviz.ui import address, blocks, overview, session

study = session.current().study

blocks.lead(verdict(study))
if len(study.selection.clips):
    overview.headline_cards(study)
    overview.disputed_clips(study)
else:
    # One annotator's work has no agreement to show, but it still has contents.
    study = study.browsable

if len(study.selection.clips):
    address.link("clips", "Browse all clips", icon=":material/arrow_forward:")
    overview.contents(study)
    blocks.method(
        "Marks are cut to their clip, and one person's overlapping marks are merged. Different "
        "people's marks are then matched into **events**, whose onset and offset are the medians "
        "of their marks. A clip's **dispute** is the time on which two annotators differ, averaged "
        "over pairs. Intervals come from resampling whole clips 1,000 times."
    )
