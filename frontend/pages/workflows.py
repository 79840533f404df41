"""The workflows, in words for a lead."""

from typing import NamedTuple


class Workflow(NamedTuple):
    title: str
    meaning: str
    needs: str
    # The export format that holds all that it makes.
    format: str
    # What each set of rules does in it.
    rules: dict[str, str]


WORKFLOWS = {
    "lvis": Workflow(
        "Instance masks",
        "Find every object of your categories and outline what is visible of it, as in LVIS and COCO.",
        "Needs photos and categories",
        "lvis",
        {
            "solo": "One person does everything, image by image. Nobody checks the masks.",
            "team": "One person does each step, and another checks every mask.",
            "paper": "The LVIS paper’s method: two blind spotting runs, and up to five votes a decision.",
            "adaptive": "The paper’s stages, cheaper: votes are weighed by record, and stop once sure.",
        },
    ),
    "amodal": Workflow(
        "Amodal scenes",
        "Outline everything whole, hidden parts too, name it, and put it in order from near to far.",
        "Needs only photos",
        "cocoa",
        {
            "solo": "One person draws each scene. Nobody checks it.",
            "team": "One person draws a scene. Another reviews it and checks what is in front.",
            "paper": "Each scene is reviewed, and two votes must agree on what is in front.",
            "adaptive": "For scenes, the same as the paper rules.",
        },
    ),
    "salient": Workflow(
        "Salient objects",
        "Box whatever stands out at first glance, then outline the objects that people agree on.",
        "Needs only photos",
        "saliency",
        {
            "solo": "One person boxes and outlines. Nobody checks the masks.",
            "team": "One person decides what stands out. Every mask is checked by another.",
            "paper": "Three of five people must box an object alike. Up to five vote on its mask.",
            "adaptive": "The same boxing, but votes on masks are weighed by record, and stop once sure.",
        },
    ),
}


def own_format_first(workflow: str, formats: list[str]) -> list[str]:
    return sorted(formats, key=lambda name: name != WORKFLOWS[workflow].format)
