SELECT asset_id AS id, name, in_charge_user_id AS supervisor, installed_on, lower(recorded_status) AS recorded_status,
    location_lat AS lat, location_lon AS lon,
    iif(decommissioned_on <= :today, decommissioned_on, NULL) AS decommissioned_on,
    coalesce(decommissioned_on <= :today, status = 'plugged_and_abandoned', 0) AS abandoned
FROM source_metadata
WHERE installed_on IS NULL OR installed_on <= :horizon
