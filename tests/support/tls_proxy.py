"""A TLS-terminating reverse proxy on loopback. Like nginx by default, it rewrites Host."""

import re
import selectors
import socket
import socketserver
import ssl
import threading
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

_BUFFER_SIZE = 65536  # exceeds a TLS record, so no decrypted bytes stay pending after a read


@contextmanager
def run_tls_proxy(upstream_port, directory):
    """Yield the URL of a proxy to `upstream_port`. Its certificate is written to `directory`."""
    tls_context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls_context.load_cert_chain(_write_certificate(directory / "proxy.pem"))

    def handle_connection(connection, _address, _server):
        with (
            suppress(OSError),
            tls_context.wrap_socket(connection, server_side=True) as client,
            socket.create_connection(("127.0.0.1", upstream_port)) as upstream,
        ):
            _relay_bytes(client, upstream, upstream_port)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), handle_connection) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"https://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()


def _relay_bytes(client, upstream, upstream_port):
    headers = f"\r\nHost: 127.0.0.1:{upstream_port}\r\nX-Forwarded-For: 127.0.0.1".encode()
    with selectors.DefaultSelector() as selector:
        selector.register(client, selectors.EVENT_READ)
        selector.register(upstream, selectors.EVENT_READ)
        while True:
            for key, _ in selector.select():
                if not (data := key.fileobj.recv(_BUFFER_SIZE)):
                    return
                if key.fileobj is client:
                    upstream.sendall(re.sub(rb"\r\nHost: [^\r]+", headers, data))
                else:
                    client.sendall(data)


def _write_certificate(path):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=127.0.0.1")
    start_time = datetime.now(UTC)
    certificate = x509.CertificateBuilder(
        name, name, key.public_key(), 1, start_time, start_time + timedelta(days=1)
    ).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    private_bytes = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    path.write_bytes(private_bytes + certificate.public_bytes(pem))
    return path
