"""No product and no feedback bundle gives a spam trap away, or a private link."""

import base64
import html
import quopri
import random
import re
from email.message import EmailMessage
from pathlib import Path
from urllib.parse import quote, unquote

import pytest

from fake_lists import FakeApi, FakeDns, zone
from harness import make_mail, parse_mail, send_mail
from harness.live import Live

TRAP, SHARED = "quietpond.example", "shared.example"
USER, TOKEN = "bob.smith77", "k7privatetoken"


def readings(data, depth=4):
    """The text, and all that someone could decode it or a word of it to."""
    text = data.decode("latin-1") if isinstance(data, bytes) else data
    decoded = {unquote(text), html.unescape(text), text.replace("\0", "")}
    for word in re.findall(r"[\w+/-]{12,}", text, re.ASCII):
        for shift in range(4):
            code = word[shift:] + "A" * (-len(word[shift:]) % 4)
            decoded.add(base64.urlsafe_b64decode(code).decode("latin-1"))
    for word in re.findall(r"[0-9a-fA-F]{16,}", text):
        for code in word, word[1:]:
            decoded.add(bytes.fromhex(code[: len(code) // 2 * 2]).decode("latin-1"))
    yield text
    for inner in decoded - {text} if depth else ():
        yield from readings(inner, min(depth - 1, 1) if len(inner) > 500 else depth - 1)


def contents(mail):
    """The header and each part, decoded as a mail program would."""
    yield re.split(rb"\r?\n\r?\n", mail)[0]
    for part in parse_mail(mail).walk():
        for value in part.values():
            yield str(value)
        yield part.get_payload(decode=True) or b""


def leaks(secret, texts):
    return any(secret in reading.lower() for text in set(texts) for reading in readings(text, 2))


class Vendors:
    """A filter that passes all, and a list and a hosted API that hold nothing."""

    def __init__(self, start, fake):
        self.filter = fake
        self.dns = start(FakeDns(zone({})))
        self.api = start(FakeApi(lambda _: (200, {"score": 0})))
        names = ["from", "reply_to", "sender", "helo", "rdns"]
        self.partial = [
            self.dns.product("hosts", "host", sources=names),
            self.api.product("urls", "url", hosted=True),
        ]

    def questions(self):
        return [question.name for question in self.dns.asked] + self.api.items()

    def everything(self):
        copies = self.filter.received
        envelopes = [word for copy in copies for word in (copy.sender, *copy.recipients)]
        return self.questions() + envelopes + [t for copy in copies for t in contents(copy.data)]


@pytest.fixture
def vendors(start, fake_filter):
    return Vendors(start, fake_filter())


def bundle(lab, product):
    """The contents of its files, of which some must be mails."""
    folder = lab.scratch / f"{product}-bundle"
    lab.run("feedback", "--product", product, "--from", "2026-01-01", "--out", folder)
    files = [path for path in folder.rglob("*") if path.is_file()]
    mails = [path.read_bytes() for path in files if path.suffix == ".eml"]
    assert mails
    texts = [line for path in files if path.suffix != ".eml" for line in path.read_bytes().split()]
    return texts + [text for mail in mails for text in contents(mail)]


@pytest.mark.parametrize("feed", [{"domains": [TRAP]}, {}], ids=["domains", "any recipient"])
def test_a_live_spam_feed_is_hidden_unasked(lab, vendors, feed):
    address = f"{USER}@{TRAP}"
    live = Live(lab, vendors.filter)
    live.configure(vendors.partial, feed)
    live.serve()

    mail = make_mail(to=address, links=[f"http://shop.example/u/{address}"])
    assert send_mail(live.port, mail, f"bounce-{USER}={TRAP}@shop.example", address)[0] == 250
    for product in ("fake", "hosts", "urls"):
        live.settled(1, product)

    assert leaks("shop.example", vendors.questions())
    assert not leaks(TRAP, vendors.everything()) and not leaks(USER, vendors.everything())


def test_what_was_hidden_once_stays_hidden_until_it_is_unhidden(lab, vendors):
    products = [vendors.filter.product(), *vendors.partial]
    lab.configure(products, [{"name": "test", "hide": [TRAP]}])
    lab.import_mails(
        [make_mail(to=f"x@{TRAP}", links=[f"http://www.{TRAP}/", "http://a.example/"])], "spam"
    )
    lab.run("run")

    lab.configure(products)
    lab.run("run", "--name", "later")
    assert not leaks(TRAP, vendors.everything() + bundle(lab, "hosts"))

    lab.configure(products, unhide=[TRAP])
    lab.run("run", "--name", "shown")
    assert leaks(TRAP, vendors.questions())


def escaped(text, form):
    return "".join(form.format(ord(letter)) for letter in text)


def in_base64(text):
    return base64.urlsafe_b64encode(text.encode()).decode()


SPELLINGS = [
    str,
    str.upper,
    quote,
    lambda text: quote(quote(text)),
    lambda text: text.replace("@", "+news@"),
    lambda text: f"bounce-{text.replace('@', '=')}@list.example",
    lambda text: quote(text).replace(".", "%2E"),
    lambda text: text.replace("@", "&#64;").replace(".", "&#46;"),
    lambda text: escaped(text, "%{:02x}"),
    lambda text: escaped(text, "&#{};"),
    lambda text: escaped(text, "&#x{:X};"),
    lambda text: text.encode().hex(),
    lambda text: "7" + text.encode().hex().upper(),
    in_base64,
    lambda text: "id" + in_base64(text).rstrip("="),
    lambda text: in_base64(quote(text)),
    lambda text: in_base64(f'{{"n":1,"email":"{text}"}}'),
    lambda text: in_base64(f"https://shop.example/?u={text}"),
]


def with_part(content, to, **how):
    mail = EmailMessage()
    mail.set_content("See the attachment.")
    mail.add_attachment(content, **how)
    head = make_mail(to=to, body="", headers={"Content-Type": None, "MIME-Version": None})
    return head[:-1] + mail.as_bytes()


def in_quoted_printable(text, to):
    body = quopri.encodestring(f"{'x' * 60} {text}\n".encode()).decode()
    return make_mail(body=body, to=to, headers={"Content-Transfer-Encoding": "quoted-printable"})


def in_encoded_words(text):
    pieces = text[: len(text) // 2], text[len(text) // 2 :]
    return " ".join(f"=?utf-8?b?{base64.b64encode(p.encode()).decode()}?=" for p in pieces)


BODIES = [
    lambda text, to: make_mail(body=f"Sent to {text}\n", to=to),
    in_quoted_printable,
    lambda text, to: with_part(f'<a href="{text}">Leave</a>', to, subtype="html", cte="base64"),
    lambda text, to: with_part(text, to, charset="utf-16", cte="base64"),
    lambda text, to: with_part(parse_mail(in_quoted_printable(text, "a@b.example")), to),
]
PLACES = [
    *BODIES,
    lambda text, to: make_mail(links=[f"https://shop.example/u/{text}/x"], to=to),
    lambda text, to: make_mail(in_encoded_words(f"For {text}"), to=to),
    lambda text, to: make_mail(to=to, headers={"List-Unsubscribe": f"<https://a.example/?{text}>"}),
    lambda text, to: with_part(b"\0\1 %s \2" % text.encode(), to, maintype="image", subtype="gif"),
]
LINKS = [
    "https://shop.example/reset?token={}",
    "https://shop.example/a?b=1&amp;t={}#c",
    "https://shop.example/reset#{}",
    "https://pat:{}@shop.example/",
    "www.shop.example/reset?{}",
    "http://intranet.corp.local/{}",
    "https://www.google.com/url?q=https%3A%2F%2Fshop.example%2Freset%3Ft%3D{}",
    "https://track.example/c/https%3A%2F%2Fshop.example%2Freset%3Ft%3D{}/1",
    "https://urldefense.com/v3/__https://shop.example/reset?t={}__;!!x",
]


@pytest.mark.parametrize(
    ("hidden", "address", "secret"),
    [(TRAP, f"ann@mx.{TRAP}", "quietpond"), (f"{USER}@{SHARED}", f"{USER}@{SHARED}", "smith77")],
    ids=["domain", "address"],
)
def test_a_trap_in_any_spelling_reaches_nobody(lab, vendors, hidden, address, secret):
    chance = random.Random(11)
    to = "list@lists.example"
    spam = [place(spell(address), to) for spell in SPELLINGS for place in chance.sample(PLACES, 3)]
    spam += [make_mail(to=f'"{address.partition("@")[0]}" <{address}>'), make_mail(sender=address)]
    spam += [
        make_mail(
            headers={
                "Received": f"from a.example ([203.0.113.9]) by mx for <{address}>",
                "Reply-To": address,
            }
        )
    ]
    assert all(leaks(secret, contents(mail)) for mail in spam)
    lab.configure(
        [vendors.filter.product(), *vendors.partial], [{"name": "test", "hide": [hidden]}]
    )
    lab.import_mails(spam, "spam")

    lab.run("run")

    assert len(vendors.filter.received) == len(spam) and leaks("shop.example", vendors.questions())
    assert [c.data for c in vendors.filter.received if leaks(secret, contents(c.data))] == []
    assert not leaks(secret, vendors.everything())
    for product in ("fake", "hosts", "urls"):
        assert not leaks(secret, bundle(lab, product)), product


@pytest.mark.parametrize("hidden", ["mühlteich.example", "ann@xn--mhlteich-65a.example"])
def test_an_international_trap_is_hidden_in_both_its_spellings(lab, vendors, hidden):
    names = ["ann@mühlteich.example", "ann@xn--mhlteich-65a.example"]
    utf8 = {"Content-Type": "text/plain; charset=utf-8"}
    mails = [make_mail(body=f"For {name} only", to=name, headers=utf8) for name in names]
    lab.configure([vendors.filter.product()], [{"name": "test", "hide": [hidden]}])
    lab.import_mails(mails, "spam")

    lab.run("run")

    assert [b"hlteich" in copy.data for copy in vendors.filter.received] == [False, False]
    assert not leaks("hlteich", vendors.everything())


def test_a_private_token_in_any_link_reaches_no_list_or_api(lab, vendors):
    """A filter must see the whole mail. Here the API holds every link, so all ham is fed back."""
    chance = random.Random(11)
    vendors.api.reply = lambda _: (200, {"score": 100})
    ham = [
        place(link.format(spell(TOKEN)), "pat@corp.example")
        for link in LINKS
        for place in chance.sample(BODIES, 2)
        for spell in chance.sample([str, in_base64, lambda text: escaped(text, "%{:02X}")], 2)
    ]
    ham.append(make_mail(links=["https://track.example/c/" + in_base64(LINKS[0].format(TOKEN))]))
    assert all(leaks(TOKEN, contents(mail)) for mail in ham)
    lab.configure(vendors.partial)
    lab.import_mails(ham)
    lab.import_mails([make_mail()], "spam")

    lab.run("run")

    assert leaks("//shop.example/", vendors.questions())
    assert [text for text in vendors.questions() if leaks(TOKEN, [text])] == []
    fed_back = bundle(lab, "urls")
    assert leaks("//shop.example/", fed_back) and not leaks(TOKEN, fed_back)


def test_bodies_are_read_by_confined_children_that_hold_no_file_of_the_lab(lab, vendors):
    live = Live(lab, vendors.filter)
    live.configure(vendors.partial, {"hide": [TRAP]})
    lab.env["VENDOR_KEY"] = "s3cret"
    live.serve()
    live.send()
    for product in ("fake", "hosts"):
        live.settled(1, product)

    threads = Path(f"/proc/{live.server.pid}/task").iterdir()
    children = [pid for thread in threads for pid in (thread / "children").read_text().split()]
    assert len(children) >= 2  # one hides the traps, and another finds the links
    for child in (Path("/proc", pid) for pid in children):
        live.server.wait_for(lambda child=child: "Seccomp:\t2" in (child / "status").read_text())
        assert not any(lab.path in file.readlink().parents for file in (child / "fd").iterdir())
        assert str(lab.path) not in (child / "maps").read_text()
        assert b"s3cret" not in (child / "environ").read_bytes()
