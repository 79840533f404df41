from django.urls import URLPattern

urlpatterns: list[URLPattern] = []

# Outside any project.
public: list[URLPattern] = []
