SELECT team_id AS id, name, lead_user_id AS lead FROM source_teams
