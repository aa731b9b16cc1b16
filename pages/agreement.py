"""How reliable are the labels?"""

from laughviz.ui import sections

sections.draw("agreement")
