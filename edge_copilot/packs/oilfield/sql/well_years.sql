-- Each calendar year from a well's first inspection until today. Its time is its first inspection, or else its start.
-- The years are counted by an array of zeros, since a recursive query could not be narrowed to one well.
SELECT well || '/' || year AS id, well, coalesce((
    SELECT inspected_at FROM source_inspections
    WHERE asset_id = well AND inspected_at BETWEEN year || '-' AND year || '-z' ORDER BY inspected_at LIMIT 1),
    year || '-01-01T00:00:00Z') AS at
FROM (
    SELECT w.asset_id AS well, substr(:today, 1, 4) - back.key AS year
    FROM source_metadata w, json_each('[0' || replace(hex(zeroblob(substr(:today, 1, 4) - substr(coalesce((
        SELECT inspected_at FROM source_inspections WHERE asset_id = w.asset_id ORDER BY inspected_at LIMIT 1),
        :today), 1, 4))), '00', ',0') || ']') back
    WHERE installed_on IS NULL OR installed_on <= :horizon)
