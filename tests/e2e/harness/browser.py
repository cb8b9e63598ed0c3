"""Chromium, with short ways to do what a user does."""

from selenium import webdriver
from selenium.webdriver.common.by import By

from labkit.chromium import Chromium
from labkit.net import wait_until


class Browser(Chromium):
    def forget(self):
        self.get("about:blank")
        self.requests()
        self.get_log("browser")

    def one(self, selector):
        return self.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return self.execute_script(script, selector)

    def attributes(self, selector, name):
        found = "[...document.querySelectorAll(arguments[0])]"
        return self.execute_script(f"return {found}.map(e => e.getAttribute('{name}'))", selector)

    def text(self, selector="main"):
        return self.texts(selector)[0]

    def type(self, keys):
        webdriver.ActionChains(self).send_keys(keys).perform()

    def leave_by(self, action):
        """Does what leads to another page, and waits for that."""
        self.execute_script("window.isOld = true")
        action()
        script = "return !window.isOld && document.readyState == 'complete'"
        wait_until(lambda: self.execute_script(script), "the next page")

    def press(self, keys):
        self.leave_by(lambda: self.type(keys))

    def follow(self, text):
        self.leave_by(self.find_element(By.PARTIAL_LINK_TEXT, text).click)

    def submit(self, form, **fields):
        """Fills in the form that the selector finds, and presses its button."""
        for name, value in fields.items():
            field = self.one(f"{form} [name={name}]")
            if field.tag_name == "select":
                field.find_element(By.CSS_SELECTOR, f"option[value='{value}']").click()
            else:
                field.clear()
                field.send_keys(value)
        self.leave_by(self.one(f"{form} button:enabled").click)
