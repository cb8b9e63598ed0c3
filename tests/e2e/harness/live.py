"""What the tests of serve share."""

import signal
import smtplib
import socket
from contextlib import closing

from labkit.net import address, free_port

from .mail import make_mail
from .smtp import send_mail


class Live:
    """A lab with one feed and one filter."""

    def __init__(self, lab, fake):
        self.lab, self.fake, self.port = lab, fake, free_port()

    def configure(self, products=(), feed=None, own=None, filter_is_away=False, **settings):
        """feed and own are further settings of the feed and of the filter."""
        feed = {"name": "traps", "category": "spam", "listen": address(self.port)} | (feed or {})
        filters = [] if filter_is_away else [self.fake.product(**(own or {}))]
        self.lab.configure(products=[*filters, *products], feeds=[feed], **settings)

    def serve(self):
        self.server = self.lab.spawn("serve", ports=[self.port, self.lab.backend_port])

    def send(self, subject="spam", **envelope):
        return send_mail(self.port, make_mail(subject), **envelope)[0]

    def converse(self, first_line, xclient=None):
        """Sends a mail as a relay that tells the origin, and returns the last reply's code."""
        with closing(smtplib.SMTP(local_hostname="client.example", timeout=60)) as client:
            client.sock = socket.create_connection(("127.0.0.1", self.port), 60)
            client.sock.sendall(first_line)
            assert client.getreply()[0] == 220
            client.ehlo()
            if xclient:
                assert client.docmd(xclient)[0] == 220
                client.ehlo()
            client.mail("a@sender.example")
            client.rcpt("bob@lab.test")
            return client.data(make_mail().replace(b"\n", b"\r\n"))[0]

    def settled(self, count, product="fake"):
        """The outcomes by id, once there are that many."""

        def outcomes():
            found = {t["id"]: t["outcome"] for t in self.lab.trials("--product", product)}
            return len(found) == count and "pending" not in found.values() and found

        return self.server.wait_for(outcomes, f"{count} settled trials")

    def reload(self):
        self.server.wait_for(lambda: "serving" in self.server.stderr)
        said = self.server.stderr
        self.server.popen.send_signal(signal.SIGHUP)
        return self.server.wait_for(lambda: self.server.stderr.removeprefix(said))
