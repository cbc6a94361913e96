from django.urls import path, re_path

from surveys.participant import joining, scripts, views

urlpatterns = [
    path("p/<str:secret>/", views.current_page),
    path("p/<str:secret>/task/", scripts.task_call),
    path("s/<slug:slug>/", joining.study_link, name="study"),
    path("s/<slug:slug>/declined/", joining.decline),
    path("s/<slug:slug>/next/", joining.next_participant),
    re_path(r"^p/(?P<token>[0-9a-f]{32})/withdraw/$", views.withdraw),
    path("p/<str:secret>/erasure-request/", views.erasure_request),
    path("p/<str:secret>/next/", views.hand_over),
]
