from django.urls import path

from frontend.pages import amodal

urlpatterns = [path("agreement/", amodal.agreement, name="agreement")]
