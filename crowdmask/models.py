from django.db import models


class RequestCount(models.Model):
    """How many requests all web processes have served on one route, with one status, this quickly."""

    route = models.CharField(max_length=100)
    status = models.PositiveSmallIntegerField()
    # The upper bound of a histogram's bucket, as Prometheus writes it.
    within = models.CharField(max_length=10)
    requests = models.BigIntegerField()
    seconds = models.FloatField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["route", "status", "within"], name="one_count")]
