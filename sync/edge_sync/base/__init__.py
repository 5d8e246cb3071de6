"""The base station: a remote over HTTPS, with pairing and an inbox."""
