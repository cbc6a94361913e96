"""The area of admin that holds a study's pages."""

from django.http import HttpRequest

from surveys.models import Study
from workspace.frame import Area, Frame, render

__all__ = ["STUDIES", "frame_of", "page_url", "render", "study_page", "to_page"]


class StudyFrame(Frame[Study]):
    @property
    def study(self) -> Study:
        return self.subject


STUDIES = Area(Study, url_prefix="study", frame_class=StudyFrame)
study_page = STUDIES.page
page_url = STUDIES.page_url
to_page = STUDIES.to_page


def frame_of(request: HttpRequest) -> StudyFrame:
    frame = STUDIES.frame_of(request)
    assert isinstance(frame, StudyFrame)
    return frame
