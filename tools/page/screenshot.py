"""Takes a picture of the whole overview of an HTML summary. scripts/screenshot runs it."""

import argparse
import sys
from pathlib import Path

from page.browser import find_browser, missing, open_browser


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path)
    parser.add_argument("image", type=Path)
    options = parser.parse_args()
    if not options.page.is_file():
        sys.exit(f"{options.page} is not a file")
    with open_browser(find_browser() or sys.exit(missing())) as tab:
        tab.open(options.page)
        if problems := tab.take_problems():
            sys.exit("\n".join(problems))
        (last,) = tab.boxes("main > :last-child")
        tab.resize(1280, round(last["bottom"]) + 16, scale=1.5)
        tab.screenshot(options.image)
    print(options.image)


if __name__ == "__main__":
    main()
