"""Each workflow's stages, in order."""

AMODAL = ("scene", "review", "order")
WORKFLOWS = {
    "lvis": ("spot", "mark", "segment", "verify", "recall", "negative", "look"),
    "amodal": AMODAL,
    "salient": ("box", "segment", "verify"),
}
