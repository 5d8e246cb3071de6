"""The copilot's tools, lent to other agents over the Model Context Protocol. Only `server` needs the SDK."""
