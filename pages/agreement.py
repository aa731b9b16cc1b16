from laughviz.ui import blocks, session

blocks.require_clips(session.current().study)
