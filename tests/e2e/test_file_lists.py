"""Lists that are files, as they are really published."""

import hashlib
import ipaddress
import os
import random
import time

import pytest

from fake_lists import import_ips, look_up, outcomes
from harness import make_mail
from labkit.dns import Rbldnsd


def use(lab, content, input="ip", **settings):
    path = lab.path / "list.txt"
    if content is not None:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    lab.configure([{"name": "file", "type": "file", "input": input, "path": path.name, **settings}])
    return path


IPS = "ip", ["192.0.2.7", "198.51.100.200"], ["192.0.2.8", "198.51.100.127"]
HOSTS = "host", ["bad.example", "www.worse.example"], ["www.bad.example", "worse.example"]
WILD = "host", ["bad.example", "a.b.bad.example"], ["notbad.example"]
URLS = (
    "url",
    ["http://bad.example/a,b", "https://bad.example/a,b?to=pat", "http://worse.example/?id=1"],
    ["http://bad.example/a", "http://bad.example/A,B", "http://worse.example/?id=2"],
)
MD5 = hashlib.md5(b"malware").hexdigest()

# The file, its settings, the input, and items that are and are not in it.
PUBLISHED = {
    "plain": ("192.0.2.7\n198.51.100.128/25", {}, *IPS),
    "drop": ("; DROP 2026\n192.0.2.7/32 ; SBL1\n198.51.100.128/25 ; SBL2\n", {}, *IPS),
    "json": (
        '{"cidr":"192.0.2.7/32","sblid":"SBL1"}\n{"cidr":"198.51.100.128/25"}\n'
        '{"type":"metadata","records":2}\n',
        {},
        *IPS,
    ),
    "json with allowed entries": (
        '{"ip":"192.0.2.0/24","whitelisted":false,"action":"block","allowed":null}\n'
        '{"isWhitelisted":true,"ip":"192.0.2.8"}\n{"ip":"198.51.100.127","action":"Allow"}\n'
        '{"ip":"198.51.100.200","status":"ok","not_whitelisted":true}\n',
        {},
        *IPS,
    ),
    "ranges": ("192.000.002.007\t5\n198.51.100.128 - 198.51.100.201 # a range\n", {}, *IPS),
    "mask": ("192.0.2.7:443\n198.51.100.128/255.255.255.128\n", {}, *IPS),
    "windows": ("\ufeffBad senders\r\n\r\n 192.0.2.7 \r\n198.51.100.128/25\r\n", {}, *IPS),
    "utf-16": ("192.0.2.7\r198.51.100.200\r".encode("utf-16"), {}, *IPS),
    "csv": ('Seen;IP;Why\n2026-01-02;192.0.2.7;"two\n192.0.2.8"\n;198.51.100.200;x\n', {}, *IPS),
    "numbered": ("192.0.2.8,192.0.2.7\n192.0.2.8,198.51.100.200\n", {"column": 2}, *IPS),
    "two columns": (
        "# Start\tEnd\n192.0.2.0\t192.0.2.7\n198.51.100.128\t198.51.100.255\n",
        {"column": ["start", "end"]},
        *IPS,
    ),
    "access with tabs": (
        "192.0.2.0/24\tREJECT\n192.0.2.8\t\tOK a friend\n198.51.100.200\t554 no\n",
        {},
        *IPS,
    ),
    "action on the next line": (
        "192.0.2.0/24 REJECT\n192.0.2.8\n  OK a friend\n198.51.100.200\n"
        "198.51.100.127\r\n\tDUNNO\r\n",
        {},
        *IPS,
    ),
    "actions in cells": ("192.0.2.7,block\n192.0.2.8,allow\n198.51.100.200,relay\n", {}, *IPS),
    "harmless actions": (
        "192.0.2.7 REJECT\n192.0.2.8 RELAY\n198.51.100.127 PREPEND X: y\n198.51.100.200 relay\n",
        {},
        *IPS,
    ),
    "commented zone": (
        'zone "bad.example" { type master; };\n'
        '/* once:\nzone "notbad.example" { type master; };\n*/\n',
        {},
        *WILD,
    ),
    "ipv6": ("2001:DB8:bad::/48\n", {}, "ip", ["2001:db8:bad:1::1"], ["2001:db8:bae::1"]),
    "hosts": (
        "127.0.0.1 localhost\n::1 ip6-localhost\n0.0.0.0 0.0.0.0\n"
        "0.0.0.0\tother.example BAD.example. # two\n127.0.0.1 www.worse.example\n",
        {},
        *HOSTS,
    ),
    "defanged": ("bad[.]example\nwww.worse.example # phish\n", {}, *HOSTS),
    "subdomains": ("bad.example\n", {"subdomains": True}, *WILD),
    "star": ("*.bad.example\n", {}, *WILD),
    "adblock": ("[Adblock Plus]\n! abuse.example presents\n||bad.example^\n", {}, *WILD),
    "filters": (
        "[Adblock Plus 2.0]\n!comment.example\n-tracker.com\n||bad.example^\n@@||ok.bad.example^\n"
        "||a.ok.bad.example^\n||b.ok.bad.example^$important\n||page.example^$document,popup\n"
        "||widget.example^$third-party\n||old.example^\n||old.example^$badfilter\n"
        "@@||bad.example^$script\n||path.example/ads/*\nnews.example,more.example##.banner\n"
        "shop.example#?#.x:has-text(This site)\n0.0.0.0 hosts.example\n",
        {},
        "host",
        [f"{name}.example" for name in ("a.bad", "b.ok.bad", "page", "hosts")],
        [f"{name}.example" for name in ("a.ok.bad", "widget", "old", "path", "news", "shop")],
    ),
    "bind": (
        'zone "bad.example" IN {\n  notify no;\n  type master;\n  file "null.zone";\n};\n'
        'zone "notbad.example" { type forward; forwarders { 192.0.2.1; }; };\n',
        {},
        *WILD,
    ),
    "policy by address": (
        "@ SOA a. b. 1 1 1 1 1\n25.128.100.51.198.rpz-ip CNAME .\n"
        "48.zz.bad.db8.2001.rpz-ip CNAME .\n"
        "32.7.2.0.192.rpz-client-ip CNAME .\n32.201.100.51.198.rpz-ip CNAME rpz-passthru.\n",
        {},
        "ip",
        ["198.51.100.200", "2001:db8:bad::1"],
        ["192.0.2.7", "198.51.100.201"],
    ),
    "access": ("192.0.2.0/28 REJECT no\n192.0.2.8 OK\n198.51.100.200 550 No\n", {}, *IPS),
    "hosts of urls": (
        "http://bad.example/a,b\nhxxps://www.worse[.]example:8443/\n",
        {"from_urls": True},
        *HOSTS,
    ),
    "domains of urls": (
        "id,url\n1,http://www.bad.example/a\n2,http://a.evil.blogspot.com/\n",
        {"from_urls": True},
        "domain",
        ["bad.example"],
        ["blogspot.com"],
    ),
    "entities": (
        "id,url,ok\n1,https://&#98;ad.example/a?x=1&amp;y=2&copy=3,yes\n2,http://b.example/,yes\n",
        {},
        "url",
        ["https://bad.example/a?x=1&y=2&copy=3"],
        ["https://bad.example/a?x=1"],
    ),
    "commas": (
        "http://bad.example/a,b\nhttp://worse.example/c,d,e\n",
        {},
        "url",
        URLS[1][:2],
        URLS[2],
    ),
    "even commas": (
        "http://bad.example/a,b\nhttp://worse.example/c,d\n",
        {},
        "url",
        ["http://bad.example/a,b", "http://worse.example/c,d"],
        ["http://bad.example/a,c"],
    ),
    "idn": ("bücher.example\n", {}, "domain", ["xn--bcher-kva.example"], ["bucher.example"]),
    "urls": ("hxxps://BAD.example:443/a,b#top\nworse.example/?id=1\n", {}, *URLS),
    "urlhaus": (
        "####\n# id,url,urlhaus_link\n"
        '"1","http://bad.example/a,b","http://bad.example/a"\n'
        '"2","http://worse.example?id=1","http://bad.example/a"\n',
        {},
        *URLS,
    ),
    "addresses": ("A#1@Bad.example # 419\n", {}, "email", ["a#1@bad.example"], ["a@bad.example"]),
    "quotes": (
        "'http://a.example/a'\nhttp://a.example/b'\n",
        {},
        "url",
        ["http://a.example/a", "http://a.example/b'"],
        ["http://a.example/b"],
    ),
    "hashes": (f"{MD5.upper()}  a.exe\n", {"hash": "md5"}, "attachment", [MD5], ["0" * 32]),
}


@pytest.mark.parametrize("name", PUBLISHED)
def test_a_list_is_read_as_it_is_published(lab, name):
    content, settings, input, listed, clear = PUBLISHED[name]
    use(lab, content, input, **settings)
    expected = dict.fromkeys(listed, "listed") | dict.fromkeys(clear, "clear")
    assert look_up(lab, *listed, *clear) == expected
    assert lab.run("lookup", *listed).stderr == ""


def test_rbldnsd_data_means_what_it_means_to_rbldnsd(lab, start):
    chance = random.Random(3)
    ip4 = ["127.0.0.2", "198.51.100 :3:A whole network", "!198.51.100.77", "203.16-31", "100/10"]
    for _ in range(12):
        first = chance.randrange(250)
        ip4.append(f"192.0.2.{first}-{min(first + chance.randrange(20), 255)} ; a range")
    domains = ["test", "exact.example", ".both.example", "*.below.example", "!ok.both.example"]
    server = start(Rbldnsd(ip4, domains=domains))
    products = [server.product("ip", "ip"), server.product("host", "host")]
    for name, zone in (("ip", "ip4"), ("host", "domains")):
        path = str(server.folder / zone)
        products.append({"name": f"{name}-file", "type": "file", "input": name, "path": path})
    lab.configure(products)
    items = [str(ip) for ip in ipaddress.ip_network("192.0.2.0/24")]
    items += ["198.51.100.76", "198.51.100.77", "100.63.255.255", "100.128.0.0"]
    items += [f"203.{n}.9.9" for n in (15, 16, 31, 32)]
    items += [
        f"{sub}{name}.example"
        for sub in ("", "ok.", "a.ok.")
        for name in ("exact", "both", "below")
    ]
    by_dns = look_up(lab, "--product=ip", "--product=host", *items)
    assert look_up(lab, "--product=ip-file", "--product=host-file", *items) == by_dns
    assert len(by_dns) == len(items) and set(by_dns.values()) == {"listed", "clear"}


def test_the_evidence_is_the_line_and_the_digest_and_a_bad_line_is_named(lab):
    content = "# mine\n192.0.2.0/28 ; SBL1\n192.0.2.300\n192.0.2.64 255.255.255.192\n203.0\n"
    use(lab, content)
    import_ips(lab, ["192.0.2.1", "192.0.2.64", "203.0.113.1"])
    said = lab.run("run").stderr
    assert outcomes(lab, "file") == ["listed", "clear", "clear"]
    assert all(f"list.txt:{number}: skipped" in said for number in (3, 4, 5))
    digest = hashlib.sha256(content.encode()).hexdigest()
    assert (
        f"line 2: 192.0.2.0/28 ; SBL1 (entries: 1, SHA-256: {digest})"
        in lab.run("explain", "1").stdout
    )
    assert digest in lab.run("explain", "2").stdout
    assert "sends nothing" in lab.run("check", expect=1).stdout
    (lab.path / "list.txt").unlink()
    lab.run("rescore")
    assert outcomes(lab, "file") == ["listed", "clear", "clear"]


@pytest.mark.parametrize(
    ("content", "settings", "words"),
    [
        (None, {}, "No such file"),
        ("", {}, "holds no IP address"),
        ("# nothing today\n127.0.0.2\n", {}, "holds no IP address"),
        ("0.0.0.0 bad.example\n", {}, "holds no IP address"),
        ("<p>Error 503.</p>\n" * 20 + "203.0.113.1\n", {}, "most of its lines"),
        ("http://bad.example/a\n", {"input": "host"}, "from_urls = true"),
        (b"\x1f\x8b\x08", {}, "packed"),
        ("192.0.2.0,192.0.2.9\n192.0.2.20,192.0.2.29\n", {}, "columns 1 and 2"),
        ("ip,why\n192.0.2.1,spam\n", {"column": "address"}, 'column "address"'),
    ],
)
def test_a_file_that_is_no_list_is_unanswered_and_never_clear(lab, content, settings, words):
    use(lab, content, **settings)
    lab.import_mails([make_mail(ip="192.0.2.1", links=["http://bad.example/"])], "spam")
    assert words in lab.run("run").stderr
    assert lab.report("partial")["file"]["unanswered"] == {"no_list": 1}
    assert words in lab.run("check", expect=1).stdout


def test_check_accounts_for_each_line_and_says_how_old_the_file_is(lab):
    path = use(lab, "# bogons\n192.0.2.0/24\n10.0.0.0/8\n!192.0.2.9\n{" + " " * 70000 + "}\n")
    os.utime(path, (time.time() - 90.5 * 86400,) * 2)
    done = lab.run("check", expect=1)
    assert (
        "lines: 5; entries: 1; exceptions: 1; private or of another kind: 1; "
        "comments and the like: 1; not understood: 1" in " ".join(done.stdout.split())
    )
    assert "90 days old" in done.stderr and "everything" not in done.stdout
    assert "list.txt:5: skipped, as it is longer than 64 kB" in done.stderr


def test_a_list_of_domains_is_asked_about_domains_and_says_what_cannot_match(lab):
    use(lab, "bad.example\nevil.blogspot.com\nads.good.example\n", "domain")
    hosts = ["www.bad.example", "evil.blogspot.com", "ads.good.example"]
    lab.import_mails([make_mail(links=[f"http://{host}/"]) for host in hosts], "spam")
    assert 'only input = "host" asks about: 1' in lab.run("run").stderr
    assert outcomes(lab, "file") == ["listed", "listed", "clear"]


def test_serve_follows_a_file_that_is_replaced(lab):
    path = use(lab, "192.0.2.1\n")
    maildir = lab.scratch / "Maildir"
    for part in ("new", "cur", "tmp"):
        (maildir / part).mkdir(parents=True)
    lab.configure(
        [{"name": "file", "type": "file", "input": "ip", "path": path.name}],
        [{"name": "trap", "category": "spam", "maildir": str(maildir)}],
    )
    serving = lab.spawn("serve")

    def outcome(number):
        lab.write(f"Maildir/tmp/{number}", make_mail(ip="192.0.2.2")).rename(
            maildir / f"new/{number}"
        )

        def settled():
            said = lab.run("list", "--format=json", "--product=file", expect=None).stdout
            return said.count("\n") == number and "pending" not in said

        serving.wait_for(settled)
        return outcomes(lab, "file")[-1]

    assert outcome(1) == "clear"
    lab.write("next", "192.0.2.2\n").rename(path)
    assert outcome(2) == "listed"
    with path.open("w") as download:
        print("1.2.3.4", file=download, flush=True)
        assert outcome(3) == "listed"
    assert outcome(4) == "clear"
    path.write_text("")
    assert outcome(5) == "unanswered"
    serving.stop()


def test_lines_under_a_postfix_condition_are_no_listings(lab):
    use(lab, "if 203.0.113.0/24\n0.0.0.0/0 REJECT\nendif\n192.0.2.7 REJECT\n")
    assert look_up(lab, "192.0.2.7", "192.0.2.8") == {"192.0.2.7": "listed", "192.0.2.8": "clear"}
    assert "list.txt:1: skipped" in lab.run("lookup", "192.0.2.8").stderr
