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
            if (document.readyState !== "complete" || "settling" in document.body.dataset)
                return "";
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

    def type(self, selector, text):
        """Over what the field holds."""
        field = self.browser.find_element(By.CSS_SELECTOR, selector)
        field.send_keys(Keys.CONTROL, "a")
        field.send_keys(text or Keys.DELETE)

    def mark(self, word, field):
        """The sentence that has this word."""
        self.drag(word, word)
        self.click(field, ".palette")

    @contextmanager
    def another_tab(self):
        """It is closed with whatever it holds."""
        first = self.browser.current_window_handle
        self.browser.switch_to.new_window()
        try:
            yield
        finally:
            self.browser.close()
            self.browser.switch_to.window(first)

    def button(self, words, within="body"):
        script = """
            return [...document.querySelectorAll(arguments[0])]
                .find((each) => each.checkVisibility() && each.innerText.includes(arguments[1]));
        """
        return self.browser.execute_script(script, f"{within} :is(button, a, label)", words)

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
        script = """
            return document.readyState === "complete"
                && !("settling" in document.body.dataset) && performance.timeOrigin;
        """
        page = self.browser.execute_script(script)
        yield
        wait_for(self.browser, lambda: self.browser.execute_script(script) not in (False, page))

    def drag(self, first, last, beyond=None, slip=0):
        start, end = self.browser.execute_script(MIDDLES, first, last)
        end[0] += slip
        chain = ActionChains(self.browser, duration=0)
        mouse = chain.w3c_actions.pointer_action
        mouse.move_to_location(*start).pointer_down().move_to_location(*end)
        mouse.move_to_location(*beyond or end).pointer_up()
        chain.perform()
