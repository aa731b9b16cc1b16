"""Where does disagreement live?"""

from laughviz.ui import sections

sections.draw("findings")
