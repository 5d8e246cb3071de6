"""The SQL of a topic that names a source, and so needs no file of its own."""

from dataclasses import replace

from edge_copilot.errors import PackError
from edge_copilot.packs.schema import Field, Pack, Source, Topic


def with_selects(pack: Pack) -> Pack:
    plain = [topic for topic in pack.topics.values() if topic.source and topic.name not in pack.sql]
    return replace(pack, sql=pack.sql | {topic.name: _select(pack, topic) for topic in plain})


def _source(pack: Pack, topic: Topic, where: str) -> Source:
    if topic.source not in pack.sources:
        raise PackError(f"{where} needs the source {topic.source or topic.name!r}, which is not declared.")
    return pack.sources[topic.source]


def _column(source: Source, name: str, where: str) -> str:
    if name not in source.columns:
        raise PackError(f"{where} names the column {name!r}, which sources.{source.name} does not declare.")
    return '"' + name.replace(".", "_").replace('"', '""') + '"'


def _select(pack: Pack, topic: Topic) -> str:
    source = _source(pack, topic, f"topics.{topic.name}.source")
    columns = [f"s.{_column(source, source.key, f'sources.{source.name}.key')} AS id"]
    joins: dict[str, str] = {}
    for field in topic.fields.values():
        if field.sql or field.fact or field.name == "id" or field.name in pack.assets.carried:
            continue
        where = f"topics.{topic.name}.fields.{field.name}"
        if not field.match and not field.through:
            columns.append(f's.{_column(source, field.column or field.name, where)} AS "{field.name}"')
            continue
        link = topic.fields.get(field.through or field.name)
        if link is None or link.link not in pack.topics:
            raise PackError(f"{where} needs {field.through or field.name!r} to be a link to a topic.")
        other = _source(pack, pack.topics[link.link], where)
        joins[link.name] = _join(source, link, other, where)
        wanted = (field.column or field.name) if field.through else other.key
        columns.append(f'"{link.name}_of".{_column(other, wanted, where)} AS "{field.name}"')
    return f"SELECT {', '.join(columns)} FROM source_{source.name} s{''.join(joins.values())}"


def _join(source: Source, link: Field, other: Source, where: str) -> str:
    pairs = link.match or {link.column or link.name: other.key}
    alias, key = f'"{link.name}_of"', _column(other, other.key, where)

    def equal(row: str) -> str:
        return " AND ".join(
            f"{row}.{_column(other, b, where)} = s.{_column(source, a, where)}" for a, b in pairs.items()
        )

    # Where two records match, a plain join would count this row twice.
    first = f" AND {alias}.{key} = (SELECT min(+o.{key}) FROM source_{other.name} o WHERE {equal('o')})"
    return f" LEFT JOIN source_{other.name} {alias} ON {equal(alias)}{first if link.match else ''}"
