SELECT user_id AS id, name, role, team_id AS member_of FROM source_users
