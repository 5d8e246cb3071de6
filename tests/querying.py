"""Short ways to ask a home, shared by the tests of queries, rules and the store."""


def column(copilot, topic, field, today=None):
    """One field of every row of a topic, by id."""
    result = copilot.query(f"{topic} show {field}", today=today).result
    index = [column.name for column in result.columns].index(field)
    found = {row[0]: row[index] for row in result.rows}
    assert len(found) == len(result.rows)
    return found


def ids(copilot, plan, today=None):
    return sorted(row[0] for row in copilot.query(plan, today=today).result.rows)


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")
