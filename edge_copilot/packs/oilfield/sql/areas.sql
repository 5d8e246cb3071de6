SELECT area_id AS id, name, team_id AS team, center_lat AS lat, center_lon AS lon FROM source_areas
