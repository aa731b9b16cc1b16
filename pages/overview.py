"""What is in this corpus, and what are its headline figures?"""

from laughviz.ui import sections

sections.draw("overview")
