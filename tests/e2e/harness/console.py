"""spamlab web, and a plain HTTP client for it."""

import html
import http.client
import re
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

from labkit.net import address, free_port


class Console:
    def __init__(self, lab, *args):
        self.port = free_port()
        self.origin = f"http://{address(self.port)}"
        self.process = lab.spawn("web", "--listen", address(self.port), *args)
        self.link = self.process.wait_for(lambda: self.process.stdout).splitlines()[0]
        self.entry = "/?" + urlsplit(self.link).query
        self.cookie = None

    def log_in(self):
        self.cookie = self.ask(self.entry).headers["Set-Cookie"].partition(";")[0]
        return self

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)

    def ask(self, url, method="GET", body=None, **headers):
        """The reply, with its body as .text. A header that is None is left out."""
        headers = {"Cookie": self.cookie} | headers
        connection = self.connect()
        connection.request(method, url, body, {k: v for k, v in headers.items() if v is not None})
        reply = connection.getresponse()
        reply.text = reply.read().decode()
        connection.close()
        return reply

    def page(self, url):
        reply = self.ask(url)
        assert reply.status == 200, f"{url}: {reply.status} {reply.text[-600:]}"
        return reply.text

    def form_token(self):
        return re.search(r'name="token" value="([^"]+)"', self.page("/outages"))[1]

    def post(self, url, **fields):
        return self.ask(url, "POST", urlencode({"token": self.form_token()} | fields))

    def found(self, url):
        """The ids on a page of the list."""
        return [int(id) for id in re.findall(r'<li><a href="/mail/(\d+)', self.page(url))]


def links_in(page):
    """Each link's URL and text."""
    found = re.findall(r'<a [^>]*?href="(/[^"]*)"[^>]*>(.*?)</a>', page)
    return [(html.unescape(url), html.unescape(re.sub("<.*?>", "", text))) for url, text in found]


class Cell(NamedTuple):
    text: str  # without the small print under it
    link: str | None


def _cell(markup):
    text = re.sub("<small>.*?</small>|<.*?>", "", markup)
    return Cell(html.unescape(text), next((url for url, _ in links_in(markup)), None))


def rows_in(page, section=None):
    """The rows of the page's tables, or of one section's, each as its cells by their column."""
    if section:
        parts = re.split("<h[23]>", page)
        page = "".join(part for part in parts if part.startswith(section + "</h"))
    cell = r'<t[dh] [^>]*?data-label="([^"]*)"[^>]*>(.*?)</t[dh]>'
    rows = [re.findall(cell, row) for row in re.findall("<tr>.*?</tr>", page)]
    return [{html.unescape(title): _cell(text) for title, text in row} for row in rows if row]
