"""Takes docs/images/report.png again: `python scripts/report_screenshot.py`. It needs Chromium."""

import tempfile
from pathlib import Path

import chromium
import synthetic_release

from qagate.render import formats

PICTURE = Path(__file__).resolve().parents[1] / "docs/images/report.png"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, chromium.launched() as browser:
        report = Path(folder, "report.html")
        report.write_text(formats.render(synthetic_release.decision(Path(folder)), "html"), encoding="utf-8")
        page = browser.new_page(viewport={"width": 1200, "height": 800}, color_scheme="light")
        page.goto(report.as_uri())
        page.locator("#blockers .finding > summary").last.click()
        page.locator("#blockers .finding > summary").first.click()
        page.mouse.move(0, 0)
        # From the top of the page to the foot of the map.
        height = page.evaluate("document.getElementById('scenarios').getBoundingClientRect().bottom + 16")
        page.screenshot(path=PICTURE, full_page=True, clip={"x": 0, "y": 0, "width": 1200, "height": height})
    print(f"Wrote {PICTURE}")


if __name__ == "__main__":
    main()
