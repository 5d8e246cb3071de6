SELECT ref AS id, name FROM source_lifts
