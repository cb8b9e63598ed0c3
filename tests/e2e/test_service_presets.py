"""Each preset of a list or an API, against a local server that gives its documented replies."""

import base64
import hashlib
import json
from urllib.parse import quote

import pytest

from fake_lists import NXDOMAIN, FakeApi, FakeDns, codes, outcomes, reverse
from harness import add_header, make_mail
from harness.lab import SOURCE

KEY = "k3yk3yk3yk3yk3yk3yk3yk3yk3"
REFUSAL, UNKNOWN = (
    "unanswered: the list gave a refusal code",
    "unanswered: the list gave an unknown",
)
ERROR, QUOTA = "unanswered: the reply reported an error", "unanswered: the quota is used up"

IP_TEST = {"2.0.0.127": ".2"}
SPAMHAUS_ERRORS = {f"127.255.255.{n}": REFUSAL for n in (250, 251, 252, 254, 255)}
ZEN = {
    ".2": "listed (sbl)",
    ".3": "listed (css)",
    ".4 .10": "listed (xbl, pbl)",
    ".9": "listed (drop)",
    ".30": "listed (bcl)",
    ".99": UNKNOWN,
} | SPAMHAUS_ERRORS
DBL = {
    "127.0.1.2": "listed (spam)",
    "127.0.1.4": "listed (phish)",
    "127.0.1.5": "listed (malware)",
    "127.0.1.6": "listed (botnet)",
    "127.0.1.102": "listed (abused)",
    "127.0.1.255": REFUSAL,
} | SPAMHAUS_ERRORS
PLAIN = {".2": "listed", ".1": REFUSAL}

# The zone, its test point, and what each answer means; .2 stands for 127.0.0.2.
LISTS = {
    "spamhaus-zen": ("zen.spamhaus.org", {"2.0.0.127": ".2 .4 .10"}, ZEN),
    "spamhaus-dqs-zen": (f"{KEY}.zen.dq.spamhaus.net", {"2.0.0.127": ".2 .4 .10"}, ZEN),
    "spamhaus-dbl": ("dbl.spamhaus.org", {"dbltest.com": "127.0.1.2"}, DBL),
    "spamhaus-dqs-dbl": (f"{KEY}.dbl.dq.spamhaus.net", {"dbltest.com": "127.0.1.2"}, DBL),
    "spamhaus-zrd": (
        f"{KEY}.zrd.dq.spamhaus.net",
        {"zrdtest.com": "127.0.2.2"},
        {"127.0.2.2": "listed", "127.0.2.24": "listed", "127.0.2.255": REFUSAL},
    ),
    "surbl": (
        "multi.surbl.org",
        {"test.surbl.org": ".254"},
        {".8": "listed (ph)", ".80": "listed (mw, abuse)", ".1": REFUSAL, ".65": REFUSAL},
    ),
    "uribl": (
        "multi.uribl.com",
        {"test.uribl.com": ".14"},
        {".2": "listed (black)", ".12": "clear (grey, red)", ".1": REFUSAL, ".255": REFUSAL},
    ),
    "spamcop": ("bl.spamcop.net", IP_TEST, PLAIN),
    "barracuda-brbl": ("b.barracudacentral.org", IP_TEST, PLAIN),
    "abusix": (
        f"{KEY}.combined.mail.abusix.zone",
        IP_TEST,
        {".200": "listed (spam)", ".4": "listed (exploit)", ".12": "listed (policy)"},
    ),
    "abusix-domains": (
        f"{KEY}.dblack.mail.abusix.zone",
        {"spamlab.test": "127.0.1.1"},
        {"127.0.1.1": "listed"},
    ),
    "mailspike": (
        "bl.mailspike.net",
        IP_TEST,
        {".2": "listed (wave)", ".11": "listed (reputation)", ".14": "clear", ".20": "clear"},
    ),
    "psbl": ("psbl.surriel.com", IP_TEST, PLAIN),
    **{f"uceprotect-{n}": (f"dnsbl-{n}.uceprotect.net", IP_TEST, PLAIN) for n in (1, 2, 3)},
    "sem": ("bl.spameatingmonkey.net", IP_TEST, PLAIN),
    "sem-uribl": ("uribl.spameatingmonkey.net", {"_DNSBL_.test": ".2"}, PLAIN),
    "dnswl": (
        "list.dnswl.org",
        {"2.0.0.127": "127.0.10.0"},
        {
            "127.0.5.0": "listed",
            "127.0.10.3": "listed (medium or high trust)",
            "127.0.0.255": REFUSAL,
        },
    ),
    "validity": (
        "bl.score.senderscore.com",
        IP_TEST,
        {".1": "listed (bot)", ".18": "listed", "127.255.255.255": REFUSAL},
    ),
}


def sha1(text):
    return hashlib.sha1(text.encode()).hexdigest()


EICAR = rb"X5O!P%@AP[4\PZX54(P^)7CC)7}$EICAR-STANDARD-" + b"ANTIVIRUS-TEST-FILE!$H+H*"
HBL = f"{KEY}.hbl.dq.spamhaus.net"

# The zone, its code, the names that it holds as the service publishes them, what is listed by
# them, and what is not even asked about.
HASH_LISTS = {
    "msbl-ebl": (
        "ebl.msbl.org",
        "127.0.0.2",
        [sha1("noemail@example.com"), sha1("dropbox@gmail.com")],
        ["Drop.Box+x@googlemail.com"],
        [],
    ),
    "spamhaus-hbl-email": (
        f"_email.{HBL}",
        "127.0.3.2",
        ["F3PDGTMWU6LFIGDJC67YNIWRY5ZRM7ERLETNFO36QAEQPMBPW2DA"],
        ["User+tag@hbltest.com"],
        [],
    ),
    "spamhaus-hbl-file": (
        f"_file.{HBL}",
        "127.0.3.10",
        ["E5NAEG57WZEJ4VGUOGEZ67NZ2FTD7RUV5QX6FIWEKOFKX5SR7UHQ"],
        [hashlib.sha256(EICAR).hexdigest()],
        [],
    ),
    "spamhaus-hbl-url": (
        f"_url.{HBL}",
        "127.0.3.30",
        [
            "JRBRNOUNTQWKLOKRDDX5DC65YHFFJ4ZLJ5EXP7D6TWHJTDR23PSA",
            "EORVXYR6YPU2B54QOCEK4SS6XN3YXMHDQCFGHAEN4ZPMZ5QUSCVA",
        ],
        ["https://WWW.hbltest.com/Test?to=pat", "http://withqm.hbltest.com/openurl?lid=test"],
        [],
    ),
    "abusix-short-urls": (
        f"{KEY}.shorthash.mail.abusix.zone",
        "127.0.3.1",
        [sha1("abusix.ai/testpoint"), sha1("short.example/aBc")],
        ["https://Short.example/aBc?to=pat"],
        ["http://short.example/about?x=A1", "http://short.example/a1/b2c", "http://short.example/"],
    ),
    "abusix-storage-urls": (
        f"{KEY}.diskhash.mail.abusix.zone",
        "127.0.3.2",
        [sha1("abusix.ai/testpoint"), sha1("drive.google.com/file/d/Ab/view")],
        ["https://drive.google.com/file/d/Ab/view?usp=sharing"],
        ["https://drive.google.com.bad.example/file"],
    ),
    "abusix-files": (
        f"{KEY}.attachhash.mail-beta.abusix.zone",
        "127.0.5.1",
        ["3395856ce81f2b7382dee72602f798b642f14140"],
        [hashlib.sha1(EICAR).hexdigest()],
        [],
    ),
    "cymru-mhr": (
        "hash.cymru.com",
        "127.0.0.2",
        ["8a62d103168974fba9c61edab336038c"],
        ["8A62D103168974FBA9C61EDAB336038C"],
        [],
    ),
}


def votes(malicious):
    return 200, {"data": {"attributes": {"last_analysis_stats": {"malicious": malicious}}}}


VIRUSTOTAL = [
    (votes(4), "listed, score 4"),
    (votes(1), "clear, score 1"),
    ((404, {"error": {"code": "NotFoundError"}}), "clear"),
    ((404, "No such path"), "unanswered"),
    ((401, {"error": {"code": "WrongCredentialsError"}}), ERROR),
]
URLHAUS = [
    ((200, {"query_status": "no_results"}), "clear"),
    ((200, {"query_status": "invalid_url"}), ERROR),
    ((403, {"query_status": "unknown_auth_key"}), ERROR),
]
GOOGLE = [((200, {}), "clear"), ((400, {"error": {"code": 400}}), ERROR), ((200, ""), "unanswered")]
WQS = [((404, {"status": 404}), "clear"), ((401, ""), ERROR), ((504, ""), "unanswered")]

# What the request holds, and what each reply means.
APIS = {
    "abuseipdb": (
        ["GET /api/v2/check?ipAddress={item}&maxAgeInDays=30", f"Key: {KEY}", "application/json"],
        [
            ((200, {"data": {"abuseConfidenceScore": 90}}), "listed, score 90"),
            ((200, {"data": {"abuseConfidenceScore": 10}}), "clear, score 10"),
            ((429, {"errors": [{"status": 429}]}, {"Retry-After": 30000}), QUOTA),
        ],
    ),
    "virustotal-ip": (["GET /api/v3/ip_addresses/{item}", f"x-apikey: {KEY}"], VIRUSTOTAL),
    "virustotal-domain": (["GET /api/v3/domains/{item}", f"x-apikey: {KEY}"], VIRUSTOTAL),
    "virustotal-url": (["GET /api/v3/urls/{base64} ", f"x-apikey: {KEY}"], VIRUSTOTAL),
    "virustotal-file": (["GET /api/v3/files/{item}", f"x-apikey: {KEY}"], VIRUSTOTAL),
    "google-web-risk": (
        ["GET /v1/uris:search?threatTypes=MALWARE&", "&uri={item}", f"X-Goog-Api-Key: {KEY}"],
        [
            ((200, {"threat": {"threatTypes": ["MALWARE"]}}), "listed (malware)"),
            ((200, {"threat": {}}), "clear"),
            *GOOGLE,
        ],
    ),
    "google-safe-browsing": (
        [f"POST /v4/threatMatches:find?key={KEY}", '"threatEntries":[{"url":"{plain}"}]'],
        [
            ((200, {"matches": [{"threatType": "SOCIAL_ENGINEERING"}]}), "listed (phishing)"),
            *GOOGLE,
        ],
    ),
    "urlhaus-url": (
        ["POST /v1/url/", "url={item}", f"Auth-Key: {KEY}"],
        [
            ((200, {"query_status": "ok", "url_status": "online"}), "listed"),
            ((200, {"query_status": "ok", "url_status": "offline"}), "clear"),
            *URLHAUS,
        ],
    ),
    "urlhaus-host": (
        ["POST /v1/host/", "host={item}", f"Auth-Key: {KEY}"],
        [
            ((200, {"query_status": "ok", "urls": [{"url_status": "online"}, {}]}), "listed"),
            ((200, {"query_status": "ok", "urls": [{"url_status": "offline"}]}), "clear"),
            *URLHAUS,
        ],
    ),
    "spamhaus-wqs-zen": (
        ["GET /lookup/v1/ZEN/{item}", f"Authorization: Bearer {KEY}"],
        [((200, {"status": 200, "resp": [1002, 1004]}), "listed (sbl, xbl)"), *WQS],
    ),
    "spamhaus-wqs-dbl": (
        ["GET /lookup/v1/DBL/{item}", f"Authorization: Bearer {KEY}"],
        [((200, {"status": 200, "resp": [2002]}), "listed (spam)"), *WQS],
    ),
    "ipqualityscore": (
        [f"GET /api/json/ip/{KEY}/{{item}}"],
        [
            ((200, {"success": True, "fraud_score": 95}), "listed, score 95"),
            ((200, {"success": True, "fraud_score": 5}), "clear, score 5"),
            ((200, {"success": False, "message": "Invalid key.", "fraud_score": 0}), ERROR),
            ((200, {"success": False, "message": "You have exceeded your quota."}), QUOTA),
        ],
    ),
    "greynoise": (
        ["GET /v3/community/{item}"],
        [
            ((200, {"noise": True, "classification": "malicious"}), "listed"),
            ((200, {"noise": True, "classification": "benign"}), "clear"),
            ((404, {"noise": False, "riot": False}), "clear"),
            ((400, {"error": "not routable"}), "unanswered"),
        ],
    ),
    "stopforumspam": (
        ["GET /api?ip={item}&json"],
        [
            ((200, {"success": 1, "ip": {"appears": 1, "confidence": 88.5}}), "listed, score 88.5"),
            ((200, {"success": 1, "ip": {"appears": 0}}), "clear"),
            ((200, {"success": 0, "error": "rate limit exceeded"}), QUOTA),
        ],
    ),
}
LISTED_TEST_POINTS = ("malware.html", "127.0.0.2", "dbltest.com")
ITEMS = {"attachment": "{:064x}", "ip": "203.0.113.{}", "url": "http://shop.example/?n={}"}


def answers(lab, name, count, **settings):
    """Asks the preset about so many items of its kind, and returns them with its answers."""
    (preset,) = [
        one for one in lab.json_lines("presets", "--format", "json") if one["name"] == name
    ]
    items = [ITEMS.get(preset["input"], "shop{}.example").format(n) for n in range(count)]
    lab.configure([{"name": "it", "preset": name, "retries": 0, **settings}])
    table = lab.run("lookup", *items, env={preset["key_env"] or "NO_KEY": KEY}).stdout.splitlines()
    column = table[0].index("ANSWER")
    return items, [line[column:].split(";")[0] for line in table[1:]]


def agrees(found, expected):
    return found == expected or (expected.startswith("unanswered") and found.startswith(expected))


def test_every_service_preset_is_tested_here(lab):
    presets = lab.json_lines("presets", "--format", "json")
    assert {one["name"] for one in presets if one["input"] != "mail"} == {
        *LISTS,
        *HASH_LISTS,
        *APIS,
    }
    assert all(one["description"] for one in presets)
    assert "zen.spamhaus.org" in lab.run("presets", "spamhaus-zen").stdout
    assert '"spamcop"' in lab.run("presets", "spamcorp", expect=2).stderr


@pytest.mark.parametrize("name", LISTS)
def test_list(lab, start, name):
    zone, entries, meanings = LISTS[name]
    for n, answer in enumerate(meanings):
        entries = entries | {reverse(f"203.0.113.{n}"): answer, f"shop{n}.example": answer}

    def reply(question):
        answer = entries.get(question.name.removesuffix(f".{zone}"))
        words = ["127.0.0" * word.startswith(".") + word for word in (answer or "").split()]
        return codes(*words) if answer else NXDOMAIN

    _, found = answers(lab, name, len(meanings) + 1, resolvers=[start(FakeDns(reply)).address])
    for one, expected in zip(found, [*meanings.values(), "clear"], strict=True):
        assert agrees(one.removesuffix(" [allowlist]"), expected)
        assert one.endswith("[allowlist]") == (name == "dnswl")


def test_every_preset_names_its_source():
    presets = (SOURCE / "data/presets").glob("*.conf")
    assert [path.stem for path in presets if "# Source: " not in path.read_text()] == []


@pytest.mark.parametrize("name", ["abusix-domains", "sem-uribl", *HASH_LISTS])
def test_a_list_that_has_been_emptied_is_not_fit(lab, start, name):
    server = start(FakeDns(lambda _: NXDOMAIN))
    lab.configure([{"name": "it", "preset": name, "resolvers": [server.address]}])
    keys = {"ABUSIX_KEY": KEY, "SPAMHAUS_DQS_KEY": KEY}
    assert "the list is dead" in lab.run("check", env=keys, expect=1).stdout


@pytest.mark.parametrize("name", HASH_LISTS)
def test_list_of_hashes(lab, start, name):
    zone, code, hashes, listed, unasked = HASH_LISTS[name]
    names = {f"{one}.{zone}" for one in hashes}
    server = start(FakeDns(lambda asked: codes(code) if asked.name in names else NXDOMAIN))
    lab.configure([{"name": "it", "preset": name, "resolvers": [server.address]}])
    lab.env = {"ABUSIX_KEY": KEY, "SPAMHAUS_DQS_KEY": KEY}
    lab.run("import", "--items", "--category=spam", lab.write("set", "\n".join(listed + unasked)))
    lab.run("run")
    assert outcomes(lab, "it") == ["listed"] * len(listed) + ["nothing_to_ask"] * len(unasked)


FOREFRONT = "X-Forefront-Antispam-Report: CIP:192.0.2.1;SCL:1;"


@pytest.mark.parametrize(
    ("name", "spam", "ham"),
    [
        ("stalwart", ["X-Spam-Score: spam, score=11.60"], ["X-Spam-Score: ham, score=-1.20"]),
        (
            "dspam",
            [f"X-DSPAM-Result: {word}" for word in ("Virus", "Blacklisted", "Blocklisted")],
            ["X-DSPAM-Result: Whitelisted"],
        ),
        (
            "microsoft-365",
            [FOREFRONT + "SFV:BLK;CAT:NONE;"]
            + [f"{FOREFRONT}SFV:NSPM;CAT:{word};" for word in ("PHSH", "HPHISH", "SPOOF", "MALW")],
            [FOREFRONT + "SFV:NSPM;CAT:NONE;"],
        ),
    ],
)
def test_a_filter_preset_knows_all_its_marks(lab, fake_filter, name, spam, ham):
    def mark(delivery):
        number = int(delivery.data.partition(b"Subject: ")[2][:1])
        return [add_header(delivery.data, (spam + ham)[number])]

    lab.configure([{"name": "it", "preset": name, "server": fake_filter(change=mark).address}])
    lab.import_mails(make_mail(str(n)) for n in range(len(spam + ham)))
    lab.run("run")
    assert outcomes(lab, "it") == ["marked"] * len(spam) + ["passed"] * len(ham)


@pytest.mark.parametrize("name", APIS)
def test_api(lab, start, name):
    request_holds, rows = APIS[name]
    listed, clear = (next(r for r, says in rows if says.startswith(w)) for w in ("listed", "clear"))
    requests = []

    def reply(request):
        headers = " ".join(f"{name}: {value}" for name, value in request.headers.items())
        whole = f"{request.method} {request.path} {headers} {request.body}"
        if "json" in request.headers.get("Content-Type", ""):
            json.loads(request.body)
        if any(point in request.path + request.body for point in LISTED_TEST_POINTS):
            return listed
        if request.path.endswith(("/127.0.0.1", "/example.com", "/8.8.8.8")):
            return clear
        requests.append(whole)
        return rows[len(requests) - 1][0]

    api = start(FakeApi(reply))
    items, found = answers(lab, name, len(rows), base_url=api.base, rate=1000, concurrency=1)
    for one, (_, expected) in zip(found, rows, strict=True):
        assert agrees(one, expected)
    encoded = base64.urlsafe_b64encode(items[0].encode()).decode().rstrip("=")
    for part in request_holds:
        part = part.replace("{item}", quote(items[0], safe="")).replace("{plain}", items[0])
        assert part.replace("{base64}", encoded) in requests[0]
