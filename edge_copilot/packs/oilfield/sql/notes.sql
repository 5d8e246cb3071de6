SELECT note_id AS id, asset_id AS well, created_at AS at, author_user_id AS author, lower(note_type) AS note_type, text,
    inspection_id AS inspection, valid_from, valid_to
FROM source_context
