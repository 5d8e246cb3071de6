SELECT ref AS id, bridge, "when" AS at, crack_mm AS crack, closed, finding FROM source_surveys
