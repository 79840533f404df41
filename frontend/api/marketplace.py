import re
import secrets
from typing import Any

from django.core.validators import URLValidator
from django.db import transaction
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.errors import InputError
from frontend.api.base import LeadView, valid
from frontend.people import accounts, prolific
from pipeline.models.studies import CODED_ENDINGS, Study
from pipeline.pay.money import to_decimal, to_millionths

PROOF = {
    Study.Kind.LOOKUP: {"prolific_study": "the study’s id on Prolific", "sealed_token": "an API token"},
    Study.Kind.SIGNED: {"prolific_workspace": "the id of your Prolific workspace"},
    Study.Kind.GENERIC: {},
}


def entry_url(request: HttpRequest, study: Study) -> str:
    query = prolific.QUERY if study.on_prolific else f"{study.id_parameter}="
    return f"{accounts.full_url(request, reverse('study', args=[study.link_code]))}?{query}"


def _text(pattern: str, advice: str, **options: Any) -> serializers.RegexField:
    options.setdefault("allow_blank", True)
    return serializers.RegexField(pattern, required=False, error_messages={"invalid": advice}, **options)


class Reward(serializers.DecimalField):
    def to_internal_value(self, data: Any) -> Any:
        return to_millionths(super().to_internal_value(data))

    def to_representation(self, value: Any) -> Any:
        return super().to_representation(to_decimal(value))

    def run_validators(self, value: Any) -> None:
        if value < 0:
            raise serializers.ValidationError("A reward cannot be negative.")


class StudySerializer(serializers.ModelSerializer[Study]):
    url = serializers.SerializerMethodField()
    amount = serializers.IntegerField(min_value=1, max_value=100_000, required=False)
    longest_wait_minutes = serializers.IntegerField(min_value=1, max_value=120, required=False)
    base_reward = Reward(8, 2, required=False, help_text="In the project's currency, such as 3.50.")
    codes = serializers.DictField(
        child=_text(r"\A[A-Za-z0-9_-]{1,64}\Z", "Use up to 64 letters, digits, - and _."),
        required=False,
        help_text=f"For {', '.join(CODED_ENDINGS)}. Any left out are made up.",
    )
    id_parameter = _text(r"\A[A-Za-z0-9_.-]{1,50}\Z", "Use letters, digits, ., - and _.", allow_blank=False)
    return_url = _text(r"\A[!-~]{1,500}\Z", "Give a web address without spaces or accents.")
    prolific_study = _text(prolific.ID, "Prolific’s ids are 24 characters, 0 to 9 and a to f.")
    prolific_workspace = _text(prolific.ID, "Prolific’s ids are 24 characters, 0 to 9 and a to f.")
    api_token = _text(r"\A[!-~]{1,500}\Z", "Paste the token alone.", write_only=True)

    class Meta:
        model = Study
        exclude = ("project", "link_code", "sealed_token")
        read_only_fields = ("checked_at", "check_problem")

    def get_url(self, study: Study) -> str:
        return entry_url(self.context["request"], study)

    def validate_return_url(self, url: str) -> str:
        if url:
            URLValidator(["http", "https"])(url)
        return url


class StudyChangeSerializer(StudySerializer):
    gets_reward = serializers.DictField(
        child=serializers.BooleanField(),
        required=False,
        write_only=True,
        help_text="By member id, whether the marketplace pays that participant the base reward.",
    )

    class Meta(StudySerializer.Meta):
        exclude = (*StudySerializer.Meta.exclude, "kind")  # type: ignore[assignment]
        extra_kwargs = {"name": {"required": False}, "consent": {"required": False}}


def _save(study: Study, changes: dict[str, Any]) -> None:
    """A blank token or code leaves what there is."""
    if token := changes.pop("api_token", ""):
        study.api_token, study.checked_at, study.check_problem = token, None, ""
    codes = changes.pop("codes", {})
    if unknown := set(codes) - set(CODED_ENDINGS):
        raise InputError(f"There is no ending called {min(unknown)}. Choose from {', '.join(CODED_ENDINGS)}.")
    study.codes = {
        ending: codes.get(ending) or study.codes.get(ending) or secrets.token_hex(4).upper()
        for ending in CODED_ENDINGS
    }
    if len({code.upper() for code in study.codes.values()}) < len(CODED_ENDINGS):
        raise InputError("Each ending needs a code of its own, or declining would earn the reward.")
    for name, value in changes.items():
        setattr(study, name, value)
    if lacking := [
        words for name, words in PROOF[Study.Kind(study.kind)].items() if not getattr(study, name)
    ]:
        raise InputError(f"To check who arrives, Crowdmask needs {' and '.join(lacking)}.")
    if study.kind == Study.Kind.SIGNED and study.sealed_token and not study.prolific_study:
        raise InputError("To use the API token, Crowdmask needs the study’s id on Prolific.")
    study.save()


def _mark_rewards(study: Study, gets_reward: dict[str, bool]) -> None:
    for member, gets in gets_reward.items():
        known = re.fullmatch("[0-9]{1,18}", member)
        if not (known and study.participations.filter(member=int(member)).update(gets_reward=gets)):
            raise InputError(f"Member {member} has no part in this study.")


@extend_schema(tags=["Marketplaces"])
class Studies(LeadView):
    @extend_schema(summary="List the studies", responses=StudySerializer(many=True))
    def get(self, request: Request) -> Response:
        studies = self.project.studies.order_by("id")
        return Response(StudySerializer(studies, many=True, context={"request": request}).data)

    @extend_schema(summary="Create a study", request=StudySerializer, responses={201: StudySerializer})
    def post(self, request: Request) -> Response:
        study = Study(project=self.project)
        _save(study, valid(StudySerializer, request))
        return Response(StudySerializer(study, context={"request": request}).data, status=201)


@extend_schema(tags=["Marketplaces"])
class OneStudy(LeadView):
    @extend_schema(
        summary="Change or close a study", request=StudyChangeSerializer, responses=StudySerializer
    )
    def patch(self, request: Request, study_id: int) -> Response:
        """Those who have begun keep the amount of work and the reward that they agreed to."""
        study = get_object_or_404(self.project.studies, pk=study_id)
        changes = valid(StudyChangeSerializer, request)
        with transaction.atomic():
            _mark_rewards(study, changes.pop("gets_reward", {}))
            _save(study, changes)
        return Response(StudySerializer(study, context={"request": request}).data)
