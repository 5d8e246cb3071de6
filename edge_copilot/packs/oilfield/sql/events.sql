SELECT event_id AS id, asset_id AS well, date AS at, agency, lower(event_type) AS event_type, protocol_id AS protocol,
    related_inspection_id AS inspection, detail, hours_to_report, fine_usd AS fine, status AS event_status
FROM source_regulatory_events
