-- Each calendar year from a well's first inspection until today. Its time is its first inspection, or else its start.
WITH RECURSIVE years (well, year) AS (
    SELECT w.asset_id, CAST(substr(coalesce((
        SELECT inspected_at FROM source_inspections WHERE asset_id = w.asset_id ORDER BY inspected_at LIMIT 1),
        :today), 1, 4) AS INTEGER)
    FROM source_metadata w WHERE installed_on IS NULL OR installed_on <= :horizon
    UNION ALL SELECT well, year + 1 FROM years WHERE year < CAST(substr(:today, 1, 4) AS INTEGER))
SELECT well || '/' || year AS id, well, coalesce((
    SELECT inspected_at FROM source_inspections
    WHERE asset_id = well AND inspected_at BETWEEN year || '-' AND year || '-z' ORDER BY inspected_at LIMIT 1),
    year || '-01-01T00:00:00Z') AS at
FROM years
