"""Who differs, and how?"""

from laughviz.ui import sections

sections.draw("annotators")
