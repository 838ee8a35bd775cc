"""A signed-in Chromium tab that notes every console error, and checks pages with axe."""

from playwright.sync_api import expect

from tests.paths import NODE_MODULES

AXE = NODE_MODULES / "axe-core" / "axe.min.js"
PATIENCE_MILLISECONDS = 120_000
WIDE, NARROW = {"width": 1360, "height": 900}, {"width": 390, "height": 844}
# Playwright types on without seeing that its click was held, but it waits for what is hidden.
HIDE_UNTIL_STARTED = """{
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(".starting { visibility: hidden }");
  document.adoptedStyleSheets = [sheet];
}"""


class Tab:
    def __init__(
        self, browser, url, locale="en-GB", viewport=WIDE, color_scheme="light", hasty=False
    ):
        self.context = browser.new_context(
            base_url=url, locale=locale, viewport=viewport, color_scheme=color_scheme
        )
        self.context.set_default_timeout(PATIENCE_MILLISECONDS)
        if not hasty:
            self.context.add_init_script(HIDE_UNTIL_STARTED)
        self.page, self.errors = self.context.new_page(), []
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("console", lambda m: m.type == "error" and self.errors.append(m.text))
        self.page.on("request", self._stays_home(url))

    def _stays_home(self, url):
        def check(request):
            if not request.url.startswith((url, "blob:")):
                self.errors.append(f"asked for {request.url}")

        return check

    def sign_in(self, link):
        self.page.goto(link)
        self.page.wait_for_url("**/research")

    def was_refused(self, status):
        """Chromium logs each refused request, also one that the test meant to be refused."""
        self.page.evaluate("0")  # lets waiting console messages arrive
        [refusal] = [error for error in self.errors if f"status of {status}" in error]
        self.errors.remove(refusal)

    def serious_findings(self):
        self.page.wait_for_load_state()
        expect(self.page.locator(".loading, [aria-busy]")).to_have_count(0)
        self.page.evaluate(f"if (!window.axe) {{ {AXE.read_text(encoding='utf-8')} }}")
        found = self.page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
        return [
            f"{each['id']}: {node['html'][:160]}: {node['failureSummary']}"
            for each in found
            if each["impact"] in ("serious", "critical")
            for node in each["nodes"]
        ]

    def check(self):
        """No serious axe finding, and nothing that makes the page scroll sideways."""
        assert self.serious_findings() == []
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
