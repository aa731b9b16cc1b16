"""How far off is still human?"""

from laughviz.ui import sections

sections.draw("tolerance")
