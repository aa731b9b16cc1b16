"""How good is a localizer, and are its errors the contested events?"""

from laughviz.ui import sections

sections.draw("localizers")
