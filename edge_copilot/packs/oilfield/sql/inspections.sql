SELECT inspection_id AS id, asset_id AS well, inspected_at AS at, inspector_user_id AS inspector, lower(method) AS method,
    ambient_temp_c AS ambient_temp, wellhead_temp_c AS wellhead_temp,
    -- Rounded, since 32.3 - 20.3 falls just short of 12 in binary. A cast is far quicker than `round`.
    CAST((wellhead_temp_c - ambient_temp_c) * 1e6 + iif(wellhead_temp_c < ambient_temp_c, -0.5, 0.5) AS INTEGER) / 1e6
        AS margin,
    spill_detected AS flagged, spill_area_pct AS flagged_share, spill_est_volume_bbl AS flagged_volume,
    notes AS remarks, recorded_at, known_next, known_days, known_fall, copied_well_type, copied_type_history
FROM source_inspections
