from crowdmask.urls import urlpatterns

__all__ = ["urlpatterns"]
handler500 = "frontend.outages.server_error"
