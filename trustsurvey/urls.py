from django.contrib import admin
from django.urls import include, path

urlpatterns = [path("", include("surveys.running.urls")), path("admin/", admin.site.urls)]
handler404 = "surveys.running.views.not_found"
