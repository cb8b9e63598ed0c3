"""An IMAP server over TLS with the faults and habits of real ones."""

import socket
import ssl
import threading

from harness import free_port


class FaultyImap:
    """folders maps the text of a LIST reply, such as '(\\Junk) "/" Junk', to {uid: mail}.

    faults maps a mail to "no", "nil", "silent" or "drop". limit is a MESSAGELIMIT (RFC 9738).
    """

    def __init__(self, certificate, key, folders, capabilities="", limit=None):
        self.folders, self.capabilities, self.limit = folders, capabilities, limit
        self.faults, self.sent = {}, []
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(certificate, key)
        self.listener = socket.create_server(("127.0.0.1", free_port()))
        self.url = f"imaps://pat@corp.example@127.0.0.1:{self.listener.getsockname()[1]}"

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def _accept(self):
        while True:
            try:
                client = self.listener.accept()[0]
            except OSError:
                return
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=self._serve, args=(client,), daemon=True).start()

    def _serve(self, client):
        state = {"named": " ID" not in f" {self.capabilities}"}
        try:
            with self.tls.wrap_socket(client, server_side=True) as tls, tls.makefile("rb") as lines:
                tls.sendall(b"* OK ready\r\n")
                for line in lines:
                    tag, command = line.decode().strip().split(" ", 1)
                    data, status = self._answer(command, state)
                    tls.sendall(data + (f"{tag} {status}\r\n".encode() if status else b""))
                    if not status:
                        return
        except OSError:
            pass

    def _answer(self, command, state):
        verb, _, rest = command.removeprefix("UID ").partition(" ")
        state["named"] |= verb == "ID"
        if verb == "CAPABILITY":
            return f"* CAPABILITY IMAP4rev1 {self.capabilities}\r\n".encode(), "OK"
        if verb == "LIST":
            return "".join(f"* LIST {name}\r\n" for name in self.folders).encode(), "OK"
        if verb == "EXAMINE" and state["named"]:
            (state["mails"],) = (v for k, v in self.folders.items() if k.endswith(rest.strip('"')))
            told = b"* %d EXISTS\r\n* OK [UIDVALIDITY 7] .\r\n" % len(state["mails"])
            return told + b"* SEARCH 1\r\n", "OK"  # a client must bear replies it did not ask for
        if verb in ("SEARCH", "FETCH"):
            first, last = rest.removeprefix("UID ").split()[0].replace("*", "9999").split(":")
            uids = [uid for uid in sorted(state["mails"]) if int(first) <= uid <= int(last)]
            given = uids[-self.limit :] if self.limit else uids
            status = "OK" if given == uids else f"OK [MESSAGELIMIT {self.limit} {given[0]}] ."
            if verb == "SEARCH":
                return f"* SEARCH {' '.join(map(str, given))}\r\n".encode(), status
            return self._fetch({uid: state["mails"][uid] for uid in given}, status)
        return b"", "OK" if verb in ("LOGIN", "ID", "LOGOUT") else "NO not now"

    def _fetch(self, mails, status):
        data = b""
        for uid, mail in mails.items():
            fault = self.faults.get(mail)
            if fault in ("no", "drop"):
                return data, "NO it cannot be read" if fault == "no" else None
            if fault != "silent":
                body = b"NIL" if fault else b"{%d}\r\n%s" % (len(mail), mail)
                data += b"* 1 FETCH (UID %d FLAGS () BODY[] %s)\r\n" % (uid, body)
                self.sent.append(mail)
        return data, status
