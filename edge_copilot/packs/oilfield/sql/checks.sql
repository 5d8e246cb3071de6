-- The lines of each report's own compliance table.
SELECT j.id || ' ' || (line.value ->> 0) AS id, j.well, j.at, j.id AS job,
    line.value ->> 0 AS protocol, lower(line.value ->> 1) AS result, line.value ->> 2 AS detail
FROM jobs j JOIN facts f ON f.path = j.document AND f.name = 'checks', json_each(f.value) line
