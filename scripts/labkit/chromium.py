"""Real Chromium, which can resolve no name, and a record of all that it asks for."""

import json
import shutil
from typing import Any

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

from .daemon import find_program


class Chromium(webdriver.Chrome):
    """A context manager. The arguments are more of Chromium's own."""

    def __init__(self, *arguments: str) -> None:
        options: Any = webdriver.ChromeOptions()
        # The shell has the same engine, at half the cost. Ubuntu lacks it. Debian's wrapper in
        # /usr/bin does not exec it, so the driver would end only the wrapper.
        shell = shutil.which("/usr/lib/chromium/chromium-headless-shell")
        options.binary_location = shell or find_program("chromium")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        for argument in (
            "--headless",
            "--no-sandbox",  # which does not start as root
            "--disable-dev-shm-usage",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
            "--disable-gpu",
            # The first keeps the requests and the errors of a sandboxed frame in the page's logs.
            # The others would each cost a process or more for every page.
            "--disable-features=IsolateSandboxedIframes,BackForwardCache,RenderDocument,"
            "ProactivelySwapBrowsingInstance,SpareRendererForSitePerProcess",
            *arguments,
        ):
            options.add_argument(argument)
        super().__init__(service=Service(str(find_program("chromedriver"))), options=options)

    def requests(self) -> set[str]:
        """The URLs since the last call."""
        driver: Any = self
        log = driver.get_log("performance")
        events = [json.loads(entry["message"])["message"] for entry in log]
        sent = [e["params"] for e in events if e["method"] == "Network.requestWillBeSent"]
        urls = {params["request"]["url"] for params in sent}
        return {url for url in urls if not url.startswith(("data:", "chrome"))}

    def resize(self, width: int, height: int = 800) -> None:
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
