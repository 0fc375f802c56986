"""The annotation app in a tab of Chromium, as a person uses it."""

from contextlib import contextmanager

from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

from cloudir.annotation import annotators
from tests.support.browser import wait_for

MIDDLES = """
const [first, last] = [arguments[0], arguments[1]].map((wanted) => {
  const walker = document.createTreeWalker(document.getElementById("report"), NodeFilter.SHOW_TEXT);
  while (!walker.nextNode().data.includes(wanted));
  const range = new Range();
  const at = walker.currentNode.data.indexOf(wanted);
  range.setStart(walker.currentNode, at);
  range.setEnd(walker.currentNode, at + wanted.length);
  const box = range.getBoundingClientRect();
  return [Math.round(box.x + box.width / 2), Math.round(box.y + box.height / 2)];
});
return [first, last];
"""


class Tab:
    def __init__(self, browser, address, store):
        self.browser, self.address, self.store = browser, address, store

    def sign_in(self, name):
        self.browser.get(f"{self.address}/sign-in#{annotators.add(self.store, name)}")
        self.wait_for(".who", name)
        return self

    def visit(self, page, expected):
        """Look again until the app's thread has filed what leads to this."""
        wait_for(self.browser, lambda: self.browser.get(self.address + page) or self.text(expected))

    def text(self, selector):
        script = """
            if (document.readyState !== "complete") return "";
            return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent).join("");
        """
        return self.browser.execute_script(script, selector)

    def wait_for(self, selector, words):
        wait_for(self.browser, lambda: words in self.text(selector))

    def press(self, *keys, shift=False):
        chain = ActionChains(self.browser, duration=0)
        if shift:
            chain.key_down(Keys.SHIFT).send_keys(*keys).key_up(Keys.SHIFT).perform()
        else:
            chain.send_keys(*keys).perform()

    def button(self, words, within="body"):
        buttons = self.browser.find_elements(By.CSS_SELECTOR, f"{within} :is(button, a, label)")
        return next(each for each in buttons if words in each.text)

    def click(self, words, within="body"):
        self.button(words, within).click()

    def leave_by(self, *keys):
        with self.leaving():
            self.press(*keys)

    def leave_by_click(self, words, within="body"):
        with self.leaving():
            self.click(words, within)

    @contextmanager
    def offline(self):
        self.browser.execute_cdp_cmd("Network.enable", {})
        self.browser.execute_cdp_cmd("Network.setBlockedURLs", {"urls": ["*/api/*"]})
        try:
            yield
        finally:
            self.browser.execute_cdp_cmd("Network.setBlockedURLs", {"urls": []})

    @contextmanager
    def leaving(self):
        script = "return document.readyState === 'complete' && performance.timeOrigin"
        page = self.browser.execute_script(script)
        yield
        wait_for(self.browser, lambda: self.browser.execute_script(script) not in (False, page))

    def drag(self, first, last, beyond=None):
        start, end = self.browser.execute_script(MIDDLES, first, last)
        chain = ActionChains(self.browser, duration=0)
        mouse = chain.w3c_actions.pointer_action
        mouse.move_to_location(*start).pointer_down().move_to_location(*end)
        mouse.move_to_location(*beyond or end).pointer_up()
        chain.perform()
