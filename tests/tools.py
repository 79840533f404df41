"""Find the programs that the tests need."""

import shutil

CHROMIUM_NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)


def find_chromium():
    return next(filter(None, map(shutil.which, CHROMIUM_NAMES)), None)
