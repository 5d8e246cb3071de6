SELECT maintenance_id AS id, asset_id AS well, started_at AS at,
    iif(completed_at <= :now, completed_at, NULL) AS completed_at,
    iif(completed_at > :now, completed_at, NULL) AS planned_finish,
    lower(maintenance_type) AS maintenance_type, lower(equipment_kind) AS equipment, issue, action_taken,
    technician_user_id AS technician, contractor, downtime_hours AS duration,
    coalesce(cost_usd_total, cost_usd_labor + cost_usd_parts) AS cost,
    cost_usd_labor AS labor_cost, cost_usd_parts AS parts_cost,
    cost_revision_original_total AS original_cost, cost_revision_reason AS revision_reason,
    triggered_by_inspection_id AS inspection, recorded_at,
    'assets/' || asset_id || '/' || replace(report_file, '\', '/') AS document
FROM source_maintenance
