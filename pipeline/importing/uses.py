"""What imported annotations can become. The command line reads this before Django is loaded."""

from enum import StrEnum


class Use(StrEnum):
    ACCEPTED = "accepted"
    DRAFTS = "drafts"
    GOLD = "gold"
