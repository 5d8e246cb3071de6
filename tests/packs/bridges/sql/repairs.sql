SELECT ref AS id, bridge, day AS at, survey, firm, cost FROM source_repairs
