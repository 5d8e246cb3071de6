"""Several long-lived processes use one home at once, beside a second device. See `docs/sync.md`."""
