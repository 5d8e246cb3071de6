SELECT coalesce(e.value ->> 'equipment_id', m.asset_id || '/' || e.key) AS id, m.asset_id AS well,
    e.value ->> 'kind' AS equipment, e.value ->> 'model' AS model
FROM source_metadata m, json_each(m.equipment) e
WHERE e.type = 'object'
