SELECT step_id AS id, asset_id AS well, done_at AS at, inspection_id AS spill, step, done_by_user_id AS done_by, notes AS detail
FROM source_response_steps
