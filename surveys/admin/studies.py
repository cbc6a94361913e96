from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse

from surveys.admin.frame import render, study_page, study_urls
from surveys.models import Study


@admin.register(Study)
class StudyAdmin(admin.ModelAdmin):
    def get_urls(self) -> list[Any]:
        return [*study_urls(self.admin_site), *super().get_urls()]


@study_page("", "overview", tab="Design", order=10)
def overview(request: HttpRequest, study: Study) -> HttpResponse:
    return render(request, "admin/study/base.html")
