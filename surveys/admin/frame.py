"""The area of admin that holds a study's pages."""

from surveys.models import Study
from workspace.frame import Area

STUDIES = Area(Study, url_prefix="study")
study_page = STUDIES.page
page_url = STUDIES.page_url
to_page = STUDIES.to_page
frame_of = STUDIES.frame_of
