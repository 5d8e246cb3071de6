"""From a question to an answer: link, plan, check, run, show, write and verify."""
