"""What tune --out writes, as the config of the lab's own SpamAssassin and rspamd."""

from labkit.sites import quick_site
from test_real_advice import RSPAMD, SPAMASSASSIN, blocked, foretold, hits, import_mail

FILES = {"sa/lab.cf": SPAMASSASSIN, "rs/regexp.conf": RSPAMD, "rs/actions.conf": "add_header = 7;"}


def test_the_written_folder_takes_the_place_of_a_daemons_config(lab):
    for name, text in FILES.items():
        (lab.path / name).parent.mkdir(exist_ok=True)
        (lab.path / name).write_text(text)
    products = [
        {"name": name, "type": kind, "site": str(quick_site(kind, lab.path / kind)), "config": name}
        for name, kind in (("sa", "spamd"), ("rs", "rspamd"))
    ]
    lab.configure(products)
    import_mail(lab, 6)
    lab.run("run")

    expected = {}
    for product in products:
        name, out = product["name"], lab.path / "tuned" / product["name"]
        changes = ["--score", "LAB_P5=9.017", "--threshold", "9.5"]
        advice = lab.json("tune", "--product", name, *changes, "--out", out)
        expected[name] = foretold(advice | {"threshold": 9.5})
        assert hits(lab, name)["LAB_P5"]["points"] == 0.16 and expected[name] != blocked(lab, name)
        product["config"] = str(out)
    lab.configure(products)
    lab.run("run", "--name", "tuned")

    assert {name: blocked(lab, name) for name in expected} == expected
    assert hits(lab, "sa")["LAB_P5"]["points"] == hits(lab, "rs")["LAB_P5"]["points"] == 9.017
    assert (lab.path / "tuned/rs/actions.conf").read_text() == "add_header = 9.5;\n"
