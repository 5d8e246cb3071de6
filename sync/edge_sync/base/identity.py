"""A base's certificate and key. They are in one file, so a base has both or neither."""

import hmac
import re
import ssl
from datetime import UTC, datetime
from pathlib import Path

from edge_sync import files
from edge_sync.errors import SyncError
from edge_sync.pairing import pin_of

NEEDS_EXTRA = "A base station needs an extra: pip install 'edge-copilot[base]'"


class Identity:
    def __init__(self, path: Path) -> None:
        self.path = path
        text = path.read_text(encoding="ascii", errors="replace")
        certificate, self._key = _block("CERTIFICATE", text), _block("PRIVATE KEY", text)
        self.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.context.minimum_version = ssl.TLSVersion.TLSv1_2
        try:
            self.context.load_cert_chain(path)
            self.pin = pin_of(ssl.PEM_cert_to_DER_cert(certificate))
        except (ssl.SSLError, ValueError) as error:
            raise SyncError(f"{path} is damaged. Restore it from the base's backup.") from error

    def token(self, device: str) -> str:
        """A token proves itself, so a base that is restored still admits devices that paired after its backup."""
        key = "".join(self._key.split()).encode()
        return f"{device}.{hmac.new(key, device.encode(), 'sha256').hexdigest()}"

    def device_with(self, token: str) -> str | None:
        device = token.partition(".")[0]
        return device if hmac.compare_digest(token.encode(), self.token(device).encode()) else None


def _block(name: str, text: str) -> str:
    match = re.search(f"-----BEGIN {name}-----.*?-----END {name}-----", text, re.DOTALL)
    return match[0] if match else ""


def create_identity(path: Path) -> None:
    try:
        from cryptography import x509
        from cryptography.hazmat.primitives import hashes, serialization
        from cryptography.hazmat.primitives.asymmetric import ec
    except ImportError as error:
        raise SyncError(NEEDS_EXTRA) from error
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "Edge Copilot base")])
    certificate = x509.CertificateBuilder(
        issuer_name=name,
        subject_name=name,
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        # Devices pin the certificate, so it must never need replacing.
        not_valid_before=datetime(2000, 1, 1, tzinfo=UTC),
        not_valid_after=datetime(9999, 12, 31, tzinfo=UTC),
    ).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    files.write_whole(path, [certificate.public_bytes(pem), private], mode=0o600)
