"""Rules: their values, read from the documents, and the SQL of each general kind."""
