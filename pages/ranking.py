"""Can one annotator rank systems?"""

from laughviz.ui import sections

sections.draw("ranking")
