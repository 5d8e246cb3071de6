SELECT code AS id, name, span_m AS span, opened, lat, lon FROM source_bridges
