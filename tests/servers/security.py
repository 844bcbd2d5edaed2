"""A throw-away certificate authority and login, for servers that demand them."""

import secrets

import trustme
from cryptography.hazmat.primitives import serialization


class Security:
    def __init__(self, folder):
        self.username = "tagdrift"
        self.password = secrets.token_hex(12)
        self.ca_pem = folder / "ca.pem"
        self.server_pem = folder / "server.pem"
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.ca_pem)
        issued = authority.issue_cert("127.0.0.1")
        key = serialization.load_pem_private_key(issued.private_key_pem.bytes(), None)
        pkcs8 = key.private_bytes(  # the one form of key that Kafka reads
            serialization.Encoding.PEM,
            serialization.PrivateFormat.PKCS8,
            serialization.NoEncryption(),
        )
        self.server_pem.write_bytes(pkcs8 + issued.cert_chain_pems[0].bytes())
