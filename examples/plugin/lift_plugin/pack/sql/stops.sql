SELECT ref AS id, lift, day AS at, step_mm AS step FROM source_stops
