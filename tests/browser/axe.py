"""WCAG 2.2 AA checks by axe-core, which `npm ci` installs."""

from pathlib import Path

AXE_SCRIPT_PATH = Path(__file__).parents[2] / "frontend/node_modules/axe-core/axe.min.js"
WCAG_TAGS = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]


def assert_accessible(page):
    """Check the current state of `page` in the dark and the light color scheme."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT_PATH.read_text())
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        violations = page.evaluate(
            "tags => axe.run({runOnly: tags, resultTypes: ['violations']}).then(r => r.violations)",
            WCAG_TAGS,
        )
        failures = [
            f"{violation['id']} at {node['target']}: {node['failureSummary']}"
            for violation in violations
            for node in violation["nodes"]
        ]
        assert not failures, f"{page.url} ({scheme}):\n" + "\n".join(failures)
