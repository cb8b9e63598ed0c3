"""What the tests of the full track share."""

import subprocess


def outcomes_of(lab, product, sources):
    """In the order of the sources."""
    outcomes = lab.outcomes(product)
    return [outcomes[source] for source in sources]


def make_certificate(folder):
    """One file with a self-signed certificate for mx.test, after its key."""
    path = folder / "mx.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN=mx.test"
    command = ["openssl", *request.split(), "-keyout", "-"]
    path.write_bytes(subprocess.run(command, capture_output=True, check=True).stdout)
    return path
