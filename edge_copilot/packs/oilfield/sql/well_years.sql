-- Each calendar year in which a well was inspected.
SELECT asset_id || '/' || substr(inspected_at, 1, 4) AS id, asset_id AS well, min(inspected_at) AS at
FROM source_inspections
GROUP BY asset_id, substr(inspected_at, 1, 4)
