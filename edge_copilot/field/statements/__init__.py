"""Changes asked for in words: corrections, rule changes, claims and undo. No model is involved.

`hearing` cuts a message into `pieces`, and `clauses` sets aside what is not the request. `reading` then tries `orders`,
`rules`, `corrections` and `claims` on what is left, and `gist` if some of its words are unknown.
"""

from edge_copilot.field.statements.proposed import Proposed
from edge_copilot.field.statements.reading import apply, read

__all__ = ["Proposed", "apply", "read"]
