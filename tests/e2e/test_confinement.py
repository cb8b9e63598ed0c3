"""What a lab must not do, and does not need."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from harness import PROGRAM, Lab, make_mail, send_mail
from harness.rig import Rig, is_settled, numbered_mail, outcomes_by_mail, right_outcomes

NOBODY = 65534


def test_no_listener_relays(lab, start):
    """A feed's mail goes to the products, for a user of the lab. The back end's goes nowhere."""
    rig = Rig(start, lab.backend_port)
    rig.equip(lab)
    serve = lab.spawn("serve", ports=[rig.feed_port, lab.backend_port])
    victim = "victim@elsewhere.example"
    for port in (lab.backend_port, rig.feed_port):
        send_mail(port, make_mail(f"to {port}", to=victim), sender=victim, to=victim)
    serve.wait_for(lambda: is_settled(lab, 1))
    serve.stop()
    (delivery,) = rig.filter.received
    assert delivery.message["Subject"] == f"to {rig.feed_port}"
    assert all(recipient.endswith("@lab.test") for recipient in delivery.recipients)


def test_serve_needs_no_root(start):
    folder = Path(start(tempfile.TemporaryDirectory()))
    lab = start(Lab(folder / "lab"))
    rig = Rig(start, lab.backend_port)
    rig.equip(lab)
    user = {}
    if os.geteuid() == 0:
        user = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        user["executable"] = shutil.copy(PROGRAM, folder)  # the checkout may be closed to others
        subprocess.run(["chown", "-R", str(NOBODY), folder], check=True)
    serve = lab.spawn("serve", ports=[rig.feed_port], **user)
    assert send_mail(rig.feed_port, numbered_mail(15))[0] == 250
    serve.wait_for(lambda: is_settled(lab, 1))
    serve.stop()
    assert outcomes_by_mail(lab) == [right_outcomes(15)]
    assert (lab.path / "store/data.mdb").stat().st_uid != 0
