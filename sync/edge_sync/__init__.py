"""Sync between devices through a folder, a base station or an S3 bucket."""

from edge_sync.device import Status, status, sync
from edge_sync.errors import SyncError, Unreachable
from edge_sync.remotes.https import pair
from edge_sync.report import Progress, Report
from edge_sync.watching import watch

__all__ = ["Progress", "Report", "Status", "SyncError", "Unreachable", "pair", "status", "sync", "watch"]
