"""Getting a new project ready."""

from django.urls import URLPattern

from frontend.pages.setup import setup_steps as setup_steps

urlpatterns: list[URLPattern] = []
