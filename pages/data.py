"""Open, check and export annotations, predictions and media."""

from laughviz.ui import session
from laughviz.ui.data import contents
from laughviz.ui.data.exports import exports_section
from laughviz.ui.data.localizers import localizers_section
from laughviz.ui.data.own_files import own_files_section
from laughviz.ui.data.public import public_section
from laughviz.ui.media import media_section

study = session.current().study

contents.introduce(study.corpus)
own_files_section()
public_section()

contents.report_section(study.corpus)
contents.durations_section(study.corpus)
localizers_section()
media_section()
exports_section(study)
